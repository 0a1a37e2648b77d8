<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { formatDuration, formatNumber } from '../../lib/format'
import { channelNames, type Channel } from '../../lib/names'
import { providerPath } from '../../lib/paths'
import { texts } from '../../lib/text'
import HealthTag from '../providers/HealthTag.vue'
import { useProviders } from '../providers/providers'
import PanelCard from './PanelCard.vue'

const props = defineProps<{ channel?: Channel }>()

const t = texts(
  {
    title: 'Providers and backlog',
    all: 'All providers',
    none: 'No providers yet',
    hint: 'The inbox needs none. Every other channel needs one.',
    waiting: (n: string) => `${n} waiting`,
    oldest: (age: string) => `oldest ${age}`,
    held: 'Waiting for their time',
    heldHint: 'Scheduled, in quiet hours or in a digest; all channels',
  },
  {
    title: '服务商与积压',
    all: '全部服务商',
    none: '还没有服务商',
    hint: '站内信无需服务商，其他渠道都需要先添加。',
    waiting: (n) => `积压 ${n} 条`,
    oldest: (age) => `最久 ${age}`,
    held: '未到发送时间',
    heldHint: '定时发送、免打扰或等待合并发送；含全部渠道',
  },
)

const providers = useProviders()
const queues = useData(
  () => ['queues'],
  () => api.GET('/v1/queues'),
  { every: () => 10_000 },
)

const size = (queue: Schemas['QueueSize']) => formatNumber(queue.targets) + (queue.more ? '+' : '')

// Those in trouble come first.
const rows = computed(() =>
  (providers.data?.items ?? [])
    .filter((provider) => !props.channel || provider.channel === props.channel)
    .map((provider) => ({ provider, queue: queues.data?.providers.find((queue) => queue.provider === provider.name) }))
    .sort(
      (a, b) =>
        Number(b.provider.paused) - Number(a.provider.paused) || (b.queue?.age_seconds ?? 0) - (a.queue?.age_seconds ?? 0),
    ),
)
</script>

<template>
  <PanelCard :title="t.title" :link="{ to: '/providers', label: t.all }">
    <DataState :source="queues.error ? queues : providers">
      <EmptyState v-if="!rows.length" :title="t.none" :hint="t.hint" />
      <ul>
        <li v-for="{ provider, queue } in rows" :key="provider.name">
          <div>
            <RouterLink :to="providerPath(provider.name)">{{ provider.name }}</RouterLink>
            <small v-if="provider.channel">{{ channelNames[provider.channel] }}</small>
          </div>
          <div v-if="queue?.targets" class="queue">
            <RouterLink :to="{ path: '/targets', query: { provider: provider.name, status: 'pending' } }">{{
              t.waiting(size(queue))
            }}</RouterLink>
            <small v-if="queue.age_seconds">{{ t.oldest(formatDuration(queue.age_seconds * 1000)) }}</small>
          </div>
          <HealthTag :provider="provider" />
        </li>
        <li v-if="queues.data?.held.targets">
          <div>
            {{ t.held }}<small>{{ t.heldHint }}</small>
          </div>
          <strong>{{ size(queues.data.held) }}</strong>
        </li>
      </ul>
    </DataState>
  </PanelCard>
</template>

<style scoped>
.queue {
  text-align: right;
}
</style>
