<script setup lang="ts">
import ToneTag from '../../components/ToneTag.vue'
import { entryWords, type Entry } from './book'

defineProps<{ entry: Entry }>()

const tones = { active: 'good', paused: 'warn', finished: 'quiet' } as const
</script>

<template>
  <div class="row">
    <ToneTag :tone="tones[entry.status]">{{ entryWords.statuses[entry.status] }}</ToneTag>
    <ToneTag v-if="entry.failed_at" tone="bad">{{ entryWords.failing }}</ToneTag>
  </div>
</template>
