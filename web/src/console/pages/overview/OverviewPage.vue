<script setup lang="ts">
import { computed, defineAsyncComponent } from 'vue'
import { RouterLink } from 'vue-router'
import type { Query, Schemas } from '@/api'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import FilterSelect from '../../components/FilterSelect.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { formatDuration, formatNumber, plural } from '../../lib/format'
import { channelNames, stateNames, words } from '../../lib/names'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import ChannelTable from './ChannelTable.vue'
import KeyFigures from './KeyFigures.vue'
import { failures } from './outcomes'
import PanelCard from './PanelCard.vue'
import ProviderQueues from './ProviderQueues.vue'
import type { Series } from './TimeChart.vue'
import TopCauses from './TopCauses.vue'

// The chart library is as large as the rest of the console, and the figures need not wait for it.
const TimeChart = defineAsyncComponent(() => import('./TimeChart.vue'))

const t = texts(
  {
    span: 'Time span',
    spans: { '1h': '1 hour', '24h': '24 hours', '7d': '7 days', '30d': '30 days' },
    outcomes: 'Deliveries',
    created: 'Created',
    delay: 'Delay until the provider accepts',
    median: 'Median',
    p95: '95th percentile',
    nothing: 'Nothing was sent in this time',
    noDelay: 'No provider accepted anything in this time',
    alerts: (n: number) => `${plural(n, 'alert is', 'alerts are')} open.`,
    see: 'See the alerts',
  },
  {
    span: '时间范围',
    spans: { '1h': '1 小时', '24h': '24 小时', '7d': '7 天', '30d': '30 天' },
    outcomes: '发送情况',
    created: '发送量',
    delay: '服务商受理耗时',
    median: '中位数',
    p95: '95 分位',
    nothing: '这段时间没有发送',
    noDelay: '这段时间没有经服务商的发送',
    alerts: (n) => `有 ${n} 条告警尚未恢复。`,
    see: '查看告警',
  },
)

const filters = useFilters<Query<'overview'>>('span', 'channel')
const span = computed({ get: () => filters.span ?? '24h', set: (next) => (filters.span = next) })

const overview = useData(
  () => ['overview', { ...filters }],
  () => api.GET('/v1/overview', { params: { query: filters } }),
  { every: () => 15_000, keep: true },
)
const alerts = useData(
  () => ['open alerts'],
  () => api.GET('/v1/alerts', { params: { query: { open: true, limit: 200 } } }),
  { every: () => 30_000 },
)

const steps = computed(() => overview.data?.steps ?? [])
const axis = computed(() => ({ times: steps.value.map((step) => step.from), stepSeconds: overview.data?.step_seconds ?? 0 }))

function series(
  name: string,
  kind: Series['kind'],
  colour: Series['colour'],
  value: (step: Schemas['OverviewStep']) => number | undefined,
): Series {
  return { name, kind, colour, values: steps.value.map((step) => value(step) ?? null) }
}

const outcomes = computed(() => [
  series(stateNames.succeeded, 'bar', 'good', (step) => step.outcomes.succeeded),
  series(stateNames.failed, 'bar', 'bad', (step) => failures(step.outcomes)),
  series(stateNames.skipped, 'bar', 'faint', (step) => step.outcomes.skipped),
  series(t.created, 'line', 'accent', (step) => step.outcomes.created),
])
const delays = computed(() => [
  series(t.median, 'line', 'accent', (step) => step.delay?.median_ms),
  series(t.p95, 'line', 'warn', (step) => step.delay?.p95_ms),
])
</script>

<template>
  <PageHeader :title="pageNames.overview">
    <FilterSelect v-model="filters.channel" :label="words.channel" :names="channelNames" />
    <ChoiceButtons v-model="span" :label="t.span" :names="t.spans" />
  </PageHeader>
  <p v-if="alerts.data?.items.length" class="note bad">
    {{ t.alerts(alerts.data.items.length) }} <RouterLink to="/alerts">{{ t.see }}</RouterLink>
  </p>
  <DataState :source="overview">
    <template v-if="overview.data">
      <KeyFigures :overview="overview.data" />
      <div class="halves">
        <PanelCard :title="t.outcomes">
          <div class="plot">
            <TimeChart
              v-if="outcomes.some((s) => s.values.some(Boolean))"
              v-bind="axis"
              :label="t.outcomes"
              :series="outcomes"
              :format="formatNumber"
            />
            <EmptyState v-else :title="t.nothing" />
          </div>
        </PanelCard>
        <PanelCard :title="t.delay">
          <div class="plot">
            <TimeChart
              v-if="overview.data.delay"
              v-bind="axis"
              :label="t.delay"
              :series="delays"
              :format="formatDuration"
              logarithmic
            />
            <EmptyState v-else :title="t.noDelay" />
          </div>
        </PanelCard>
      </div>
    </template>
  </DataState>
  <div class="halves panels">
    <TopCauses :channel="filters.channel" />
    <ProviderQueues :channel="filters.channel" />
  </div>
  <ChannelTable v-if="overview.data?.channels.length" :channels="overview.data.channels" />
</template>

<style scoped>
.plot {
  min-height: 267px;
  padding: 0 16px 16px;
}
.panels {
  align-items: stretch;
}
</style>
