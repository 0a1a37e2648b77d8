<script setup lang="ts">
import { RouterLink } from 'vue-router'
import { ApiError, type Schemas } from '@/api'
import ListView from '../../components/ListView.vue'
import StatusTag from '../../components/StatusTag.vue'
import ToneTag from '../../components/ToneTag.vue'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { errorText } from '../../lib/errors'
import { formatNumber, plural } from '../../lib/format'
import { statusNames } from '../../lib/names'
import { texts } from '../../lib/text'
import StateCounts from '../sending/StateCounts.vue'
import { book, type Place } from './book'

type Run = Schemas['ScheduleRun']

const props = defineProps<{ place: Place }>()

const t = texts(
  {
    title: 'History',
    empty: { title: 'It has not run yet' },
    due: 'Due',
    outcome: 'Run',
    result: 'Result',
    notification: 'Notification',
    open: 'Timeline',
    outcomes: { fired: 'On time', failed: 'Failed', missed: 'Missed' },
    manual: 'By hand',
    late: 'Late',
    missed: (n: number) => `Missed ${plural(n, 'time')}`,
    because: {
      skipped: 'The server was down, and it is set to skip missed runs.',
      overtaken: 'The server was down until a later run was due.',
      ended: 'The server was down until the schedule had ended.',
      moment_passed: 'The server was down until over a day after the date.',
      no_key: 'Its application has no API key that may send.',
    } as Record<string, string>,
  },
  {
    title: '执行记录',
    empty: { title: '还没有执行过' },
    due: '应执行时间',
    outcome: '执行情况',
    result: '结果',
    notification: '通知',
    open: '查看时间线',
    outcomes: { fired: '准时', failed: '失败', missed: '已错过' },
    manual: '手动执行',
    late: '延迟补发',
    missed: (n) => `错过 ${formatNumber(n)} 次`,
    because: {
      skipped: '当时服务器停机，该任务设置为跳过错过的执行。',
      overtaken: '服务器恢复时，已到了下一次执行时间。',
      ended: '服务器恢复时，任务已过截止时间。',
      moment_passed: '服务器恢复时，提醒的日期已过去一天以上。',
      no_key: '所属应用没有可用于发送的 API 密钥。',
    },
  },
)

const tones = { fired: 'good', failed: 'bad', missed: 'warn' } as const

const list = useList(
  () => ['runs', props.place],
  (page) => book.runs(props.place, page),
  { every: (runs) => (runs?.some(({ status }) => status === 'processing') ? 3000 : 15_000) },
)

function outcomeOf({ outcome, manual, late, missed = 1 }: Run): string {
  if (outcome === 'fired') return manual ? t.manual : late ? t.late : t.outcomes.fired
  return missed > 1 ? t.missed(missed) : t.outcomes[outcome]
}

function resultOf({ status, code, message }: Run): string {
  if (!code) return status ? statusNames[status] : ''
  return t.because[code] ?? errorText(new ApiError(422, code, message))
}

const columns: Column<Run>[] = [
  { key: 'due', label: t.due, time: (run) => run.due_at },
  { key: 'outcome', label: t.outcome, value: outcomeOf },
  { key: 'result', label: t.result, value: resultOf, kind: 'wide' },
  { key: 'notification', label: t.notification, value: (run) => run.notification },
]
</script>

<template>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(run) => run.notification ?? `${run.due_at} ${run.outcome}`"
    :label="t.title"
    :empty="t.empty"
    export-as="runs"
  >
    <template #filters>
      <h2>{{ t.title }}</h2>
    </template>
    <template #cell-outcome="{ row }">
      <ToneTag :tone="row.late ? 'warn' : tones[row.outcome]">{{ outcomeOf(row) }}</ToneTag>
    </template>
    <template #cell-result="{ row }">
      <div v-if="row.status && row.counts" class="row">
        <StatusTag :status="row.status" /><StateCounts :counts="row.counts" />
      </div>
      <template v-else>{{ resultOf(row) || '–' }}</template>
    </template>
    <template #cell-notification="{ row }">
      <RouterLink v-if="row.status" :to="`/notifications/${row.notification}`">{{ t.open }}</RouterLink>
      <template v-else>–</template>
    </template>
  </ListView>
</template>

<style scoped>
h2 {
  line-height: 32px;
}
</style>
