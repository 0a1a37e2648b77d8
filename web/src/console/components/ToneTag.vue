<script setup lang="ts">
import type { Tone } from '../lib/names'

defineProps<{ tone: Tone }>()
</script>

<template>
  <span class="tag" :class="tone"><slot /></span>
</template>

<style scoped>
.tag {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  padding: 1px 9px;
  border-radius: 99px;
  font-size: 12px;
  font-weight: 500;
  white-space: nowrap;
  color: var(--tone);
  background: color-mix(in srgb, var(--tone) 10%, var(--surface));
}
.tag::before {
  content: '';
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: currentColor;
}
</style>
