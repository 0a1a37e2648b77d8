<script setup lang="ts">
defineProps<{ title: string }>()
</script>

<template>
  <section class="card" :aria-label="title">
    <div class="row head">
      <h2>{{ title }}</h2>
      <slot name="tools" />
    </div>
    <slot />
  </section>
</template>

<style scoped>
/* The last field brings the rest of the padding. */
.card {
  padding-bottom: 4px;
}
.head {
  justify-content: space-between;
  margin-bottom: 12px;
}
.card :deep(details:not([open])) {
  margin-bottom: 16px;
}
</style>
