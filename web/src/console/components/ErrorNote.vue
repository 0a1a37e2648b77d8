<script setup lang="ts">
import { computed } from 'vue'
import { explainError } from '../lib/errors'

const props = defineProps<{ error: unknown }>()
const explained = computed(() => explainError(props.error))
</script>

<template>
  <div v-if="error" class="note bad error" role="alert">
    <div>
      {{ explained.sentence }}
      <small v-if="explained.detail" lang="en">{{ explained.detail }}</small>
    </div>
    <slot />
  </div>
</template>

<style scoped>
.error {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
}
small {
  display: block;
}
</style>
