<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { formatDuration, formatNumber } from '../../lib/format'
import { texts } from '../../lib/text'
import { attempted, failures, successRate } from './outcomes'

const props = defineProps<{ overview: Schemas['Overview'] }>()

const t = texts(
  {
    created: 'Deliveries',
    skipped: (n: string) => `${n} skipped`,
    rate: 'Success rate',
    succeeded: (n: string) => `${n} succeeded`,
    failed: 'Failed',
    unknown: (n: string) => `${n} with an unknown result`,
    delay: 'Median delay',
    p95: (time: string) => `95% within ${time}`,
    noDelay: 'Nothing went to a provider',
    replays: 'Replay success',
    of: (n: string, all: string) => `${n} of ${all} replayed`,
    noReplays: 'No replays',
  },
  {
    created: '发送量',
    skipped: (n) => `已跳过 ${n} 条`,
    rate: '成功率',
    succeeded: (n) => `成功 ${n} 条`,
    failed: '失败',
    unknown: (n) => `其中结果未知 ${n} 条`,
    delay: '耗时中位数',
    p95: (time) => `95% 在 ${time}内`,
    noDelay: '没有经服务商的发送',
    replays: '重发成功率',
    of: (n, all) => `重发 ${all} 条，成功 ${n} 条`,
    noReplays: '没有重发',
  },
)

const figures = computed(() => {
  const { outcomes, replays, delay } = props.overview
  const n = formatNumber
  return [
    { label: t.created, value: n(outcomes.created), note: t.skipped(n(outcomes.skipped)) },
    { label: t.rate, value: successRate(outcomes), note: t.succeeded(n(outcomes.succeeded)) },
    { label: t.failed, value: n(failures(outcomes)), note: t.unknown(n(outcomes.unknown)), bad: failures(outcomes) > 0 },
    {
      label: t.delay,
      value: delay ? formatDuration(delay.median_ms) : '–',
      note: delay ? t.p95(formatDuration(delay.p95_ms)) : t.noDelay,
    },
    {
      label: t.replays,
      value: successRate(replays),
      note: attempted(replays) ? t.of(n(replays.succeeded), n(attempted(replays))) : t.noReplays,
    },
  ]
})
</script>

<template>
  <dl class="figures">
    <div v-for="figure in figures" :key="figure.label" class="card">
      <dt class="muted">{{ figure.label }}</dt>
      <dd>
        <strong :class="{ 'bad toned': figure.bad }">{{ figure.value }}</strong>
        <small class="muted">{{ figure.note }}</small>
      </dd>
    </div>
  </dl>
</template>

<style scoped>
.figures {
  display: flex;
  flex-wrap: wrap;
  gap: 12px;
}
.card {
  flex: 1 1 150px;
  padding: 14px 16px;
}
strong {
  display: block;
  font-size: 26px;
  font-weight: 600;
  letter-spacing: -0.02em;
  line-height: 1.3;
  font-variant-numeric: tabular-nums;
}
</style>
