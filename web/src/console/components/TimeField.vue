<!-- An instant, entered in the browser's zone. -->
<script setup lang="ts">
import { ref, watch } from 'vue'
import { formatTime } from '../lib/format'
import TextField from './TextField.vue'

defineProps<{ label: string }>()
const model = defineModel<string>()

// What was typed is kept apart, since a year on its way to 2027 would not survive the round trip.
const typed = ref<string>()
const instant = () => (typed.value && Date.parse(typed.value) ? new Date(typed.value).toISOString() : undefined)
watch(model, (time) => time === instant() || (typed.value = formatTime(time).slice(0, 16).replace(' ', 'T')), { immediate: true })

function read(text?: string) {
  typed.value = text
  model.value = instant()
}
</script>

<template>
  <TextField :label="label" type="datetime-local" max="9999-12-31T23:59" :model-value="typed" @update:model-value="read" />
</template>
