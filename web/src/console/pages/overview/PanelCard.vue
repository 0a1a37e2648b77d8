<script setup lang="ts">
import { RouterLink } from 'vue-router'

defineProps<{ title: string; link?: { to: string; label: string } }>()
</script>

<template>
  <section class="card flush" :aria-label="title">
    <div class="row head">
      <h2>{{ title }}</h2>
      <RouterLink v-if="link" :to="link.to">{{ link.label }}</RouterLink>
    </div>
    <slot />
  </section>
</template>

<style scoped>
.head {
  justify-content: space-between;
  padding: 14px 16px 10px;
}
.card :deep(ul) {
  margin: 0;
  padding: 0;
  list-style: none;
}
.card :deep(li) {
  display: flex;
  align-items: center;
  gap: 12px;
  padding: 9px 16px;
  border-top: 1px solid var(--line);
}
.card :deep(li > :first-child) {
  flex: 1;
  min-width: 0;
  overflow-wrap: anywhere;
}
.card :deep(li small) {
  display: block;
  color: var(--muted);
}
</style>
