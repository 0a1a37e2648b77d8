<script setup lang="ts">
import { vReveal } from '../lib/browser'
import { useInbox } from '../lib/inbox'

defineProps<{ question: string; verb: string }>()
defineEmits<{ yes: []; no: [] }>()
const { t } = useInbox()
</script>

<template>
  <div v-reveal class="ask" role="group" :aria-label="question">
    <p class="grow">{{ question }}</p>
    <span class="line">
      <button class="button" @click="$emit('no')">{{ t.cancel }}</button>
      <button class="button danger" @click="$emit('yes')">{{ verb }}</button>
    </span>
  </div>
</template>
