<!-- Keeps what is seldom needed out of the way. -->
<script setup lang="ts">
import { ref } from 'vue'

defineProps<{ title: string }>()
const details = ref<HTMLDetailsElement>()

// A browser cannot point at a wrong field that is folded away.
const unfold = () => details.value?.setAttribute('open', '')
</script>

<template>
  <details ref="details" @invalid.capture="unfold">
    <summary>{{ title }}</summary>
    <slot />
  </details>
</template>

<style scoped>
summary {
  width: fit-content;
  color: var(--accent);
  cursor: pointer;
}
[open] > summary {
  margin-bottom: 12px;
}
</style>
