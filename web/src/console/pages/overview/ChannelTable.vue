<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import ListView from '../../components/ListView.vue'
import type { Column } from '../../lib/columns'
import { listOf } from '../../lib/data'
import { formatDuration } from '../../lib/format'
import { channelNames, stateNames, words } from '../../lib/names'
import { texts } from '../../lib/text'
import { failures, successRate } from './outcomes'

type Row = Schemas['ChannelSums']

const props = defineProps<{ channels: Row[] }>()

const t = texts(
  {
    title: 'By channel',
    created: 'Created',
    rate: 'Success rate',
    median: 'Median delay',
    p95: '95% within',
    none: 'Nothing was sent in this time',
  },
  { title: '按渠道', created: '发送量', rate: '成功率', median: '耗时中位数', p95: '95% 耗时', none: '这段时间没有发送' },
)

const list = computed(() => listOf(props.channels.toSorted((a, b) => b.outcomes.created - a.outcomes.created)))
const columns: Column<Row>[] = [
  { key: 'channel', label: words.channel },
  { key: 'created', label: t.created, kind: 'number', value: (c) => c.outcomes.created },
  { key: 'succeeded', label: stateNames.succeeded, kind: 'number', value: (c) => c.outcomes.succeeded },
  { key: 'failed', label: stateNames.failed, kind: 'number', value: (c) => failures(c.outcomes) },
  { key: 'skipped', label: stateNames.skipped, kind: 'number', value: (c) => c.outcomes.skipped },
  { key: 'rate', label: t.rate, kind: 'number', value: (c) => successRate(c.outcomes) },
  { key: 'median', label: t.median, kind: 'number', value: (c) => c.delay && formatDuration(c.delay.median_ms) },
  { key: 'p95', label: t.p95, kind: 'number', value: (c) => c.delay && formatDuration(c.delay.p95_ms) },
]
</script>

<template>
  <ListView :list="list" :columns="columns" :row-key="(c) => c.channel" :label="t.title" :empty="{ title: t.none }">
    <template #cell-channel="{ row }">
      <RouterLink :to="{ query: { ...$route.query, channel: row.channel } }">{{ channelNames[row.channel] }}</RouterLink>
    </template>
  </ListView>
</template>
