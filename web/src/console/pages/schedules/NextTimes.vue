<!-- When the entry in a form would be due. -->
<script setup lang="ts">
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { useSettled } from '../../lib/settled'
import { texts } from '../../lib/text'
import PreviewFault from '../sending/PreviewFault.vue'
import { describeTimes, type Entry } from './book'
import DueTimes from './DueTimes.vue'

const props = defineProps<{ entry: Partial<Entry> }>()

const t = texts({ title: 'Next runs', unset: 'Choose when it is due.' }, { title: '接下来的执行时间', unset: '请先设置时间。' })

const body = useSettled(() => {
  const { cron = '', timezone, start_at, end_at } = props.entry
  return { cron, timezone, start_at, end_at }
})
const due = useData(
  () => ['due-times', body.value],
  () => api.POST('/v1/schedules/preview', { body: body.value }),
  { keep: true, when: () => !!body.value.cron },
)
</script>

<template>
  <section class="card stack" :aria-label="t.title">
    <h2>{{ t.title }}</h2>
    <p v-if="!entry.cron && !entry.date" class="muted">{{ t.unset }}</p>
    <p v-else>{{ describeTimes(entry) }}</p>
    <template v-if="entry.cron">
      <PreviewFault v-if="due.error" :error="due.error" />
      <DueTimes v-else-if="due.data" :times="due.data.times" :zone="body.timezone" />
    </template>
  </section>
</template>

<style scoped>
.card {
  gap: 10px;
}
</style>
