<script setup lang="ts">
import { CircleCheck } from '@element-plus/icons-vue'
import { RouterLink } from 'vue-router'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import TimeText from '../../components/TimeText.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { formatNumber } from '../../lib/format'
import { channelNames, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import { advice } from '../targets/target'
import PanelCard from './PanelCard.vue'

const props = defineProps<{ channel?: Channel }>()

const t = texts(
  { title: 'Top causes of open failures', all: 'All failures', none: 'No open failures' },
  { title: '待处理失败的主要原因', all: '全部失败', none: '没有待处理的失败' },
)

const causes = useData(
  () => ['top causes', props.channel],
  () => api.GET('/v1/failures', { params: { query: { channel: props.channel, limit: 7 } } }),
  { every: () => 30_000 },
)
</script>

<template>
  <PanelCard :title="t.title" :link="{ to: '/failures', label: t.all }">
    <DataState :source="causes">
      <ul v-if="causes.data?.items.length">
        <li v-for="cause in causes.data.items" :key="cause.example">
          <div>
            <RouterLink :to="{ path: '/failures', query: { channel: cause.channel, provider: cause.provider || undefined } }">
              {{ advice(cause).meaning }}
            </RouterLink>
            <small
              >{{ [channelNames[cause.channel], cause.provider].filter(Boolean).join(' · ') }} ·
              <TimeText :time="cause.last_at" ago
            /></small>
          </div>
          <strong>{{ formatNumber(cause.count) }}</strong>
        </li>
      </ul>
      <EmptyState v-else :title="t.none" :icon="CircleCheck" />
    </DataState>
  </PanelCard>
</template>
