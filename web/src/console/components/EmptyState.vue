<script setup lang="ts">
import { MessageBox } from '@element-plus/icons-vue'
import type { Component } from 'vue'

defineProps<{ title: string; hint?: string; icon?: Component }>()
</script>

<template>
  <div class="empty">
    <component :is="icon ?? MessageBox" class="icon" aria-hidden="true" />
    <strong>{{ title }}</strong>
    <p v-if="hint" class="muted">{{ hint }}</p>
    <slot />
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  justify-items: center;
  gap: 8px;
  padding: 48px 20px;
  text-align: center;
}
.icon {
  box-sizing: content-box;
  width: 24px;
  padding: 12px;
  border-radius: 50%;
  background: var(--sunken);
  color: var(--muted);
}
p {
  max-width: 46em;
}
</style>
