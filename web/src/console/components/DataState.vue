<!-- Shows its content once a source has loaded, and until then that it is loading or why it has failed. -->
<script setup lang="ts">
import { ElButton, ElSkeleton } from 'element-plus'
import type { Source } from '../lib/data'
import { words } from '../lib/names'
import ErrorNote from './ErrorNote.vue'

defineProps<{ source: Source }>()
</script>

<template>
  <ErrorNote :error="source.error" class="failed">
    <ElButton size="small" @click="source.reload()">{{ words.retry }}</ElButton>
  </ErrorNote>
  <slot v-if="source.ready" />
  <div v-else-if="source.loading" class="loading" role="status" :aria-label="words.loading">
    <ElSkeleton :rows="4" animated />
  </div>
</template>

<style scoped>
.failed {
  margin: 16px;
}
.loading {
  padding: 20px;
}
</style>
