<!-- Due times on the clock of their own zone, which is the one that they were chosen by. -->
<script setup lang="ts">
import { computed } from 'vue'
import { formatAgo } from '../../lib/format'
import { locale } from '../../lib/text'

const props = defineProps<{ times: string[]; zone?: string }>()

const clock = computed(() => {
  const fields = {
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    weekday: 'short',
    hour: '2-digit',
    minute: '2-digit',
  } as const
  const inZone = (timeZone?: string) =>
    new Intl.DateTimeFormat(locale, { ...fields, hourCycle: 'h23', timeZoneName: 'shortOffset', timeZone })
  try {
    return inZone(props.zone)
  } catch {
    return inZone() // the server may know a zone that the browser does not
  }
})
</script>

<template>
  <ol>
    <li v-for="time in times" :key="time" class="row">
      <time :datetime="time">{{ clock.format(new Date(time)) }}</time>
      <span class="muted">{{ formatAgo(time, Date.now()) }}</span>
    </li>
  </ol>
</template>

<style scoped>
ol {
  display: grid;
  gap: 4px;
  margin: 0;
  padding: 0;
  list-style: none;
  font-variant-numeric: tabular-nums;
}
li {
  justify-content: space-between;
  row-gap: 0;
}
</style>
