<script setup lang="ts">
import { ref } from 'vue'
import { vReveal } from '../lib/browser'
import { useInbox } from '../lib/inbox'
import { localInput, snoozeTimes } from '../lib/times'

const props = defineProps<{ expires?: string }>()
defineEmits<{ choose: [until: Date]; cancel: [] }>()
const { t, exactly } = useInbox()

const times = snoozeTimes()
const other = ref(localInput(times.tomorrow))
// A snooze must end within a year, and before the item does.
const latest = new Date(Math.min(Date.now() + 364 * 86_400_000, props.expires ? Date.parse(props.expires) - 1 : Infinity))
</script>

<template>
  <form v-reveal class="ask" :aria-label="t.snooze" @submit.prevent="$emit('choose', new Date(other))">
    <button
      v-for="(time, name) in times"
      :key="name"
      type="button"
      class="choice"
      :disabled="time > latest"
      @click="$emit('choose', time)"
    >
      {{ t.snoozeTimes[name] }} <span class="muted">{{ exactly(time) }}</span>
    </button>
    <input
      v-model="other"
      class="grow"
      type="datetime-local"
      required
      :min="localInput(new Date(Date.now() + 60_000))"
      :max="localInput(latest)"
      :aria-label="t.otherTime"
    />
    <span class="line">
      <button type="button" class="button" @click="$emit('cancel')">{{ t.cancel }}</button>
      <button class="button primary">{{ t.snooze }}</button>
    </span>
  </form>
</template>
