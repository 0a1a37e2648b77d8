<!-- A list of deliveries. Given a set of picked ids, each row can be picked. -->
<script setup lang="ts">
import { ElCheckbox } from 'element-plus'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import ListView from '../../components/ListView.vue'
import StatusTag from '../../components/StatusTag.vue'
import type { List } from '../../lib/data'
import { channelNames } from '../../lib/names'
import { texts } from '../../lib/text'
import { addressee, targetColumns, timelineLink, why, type Target } from './target'

const props = defineProps<{
  list: List<Target>
  label: string
  empty: { title: string; hint?: string }
  filters?: object
  exportAs?: string
  /** They share a cause, which is shown elsewhere. */
  oneCause?: boolean
}>()
const picked = defineModel<string[]>('picked')

const t = texts(
  {
    pick: 'Select',
    pickAll: 'Select all shown',
    timeline: 'Timeline',
    superseded: 'Replaced by a later delivery',
    dismissed: 'Dismissed',
    replay: 'Made by a replay',
    delivered: 'Receipt received',
  },
  {
    pick: '选择',
    pickAll: '选择已显示的全部',
    timeline: '时间线',
    superseded: '已由后续发送接替',
    dismissed: '已忽略',
    replay: '由重发生成',
    delivered: '已有送达回执',
  },
)

const columns = computed(() => [
  ...(picked.value ? [{ key: 'pick', label: t.pick }] : []),
  ...targetColumns.flatMap((column) => {
    if (!props.oneCause) return column
    if (column.key === 'topic') return { ...column, exportOnly: false, kind: 'wide' as const }
    return ['channel', 'status', 'why'].includes(column.key) ? [] : column
  }),
])

const ids = computed(() => props.list.items.map((row) => row.id))
const allPicked = computed(() => ids.value.every((id) => picked.value?.includes(id)))

function pick(some: string[], on: unknown) {
  picked.value = [...(picked.value ?? []).filter((id) => !some.includes(id)), ...(on ? some : [])]
}

function note(row: Target): string {
  if (row.superseded_by) return t.superseded
  if (row.dismissed_at) return t.dismissed
  return row.replay_of ? t.replay : row.delivered_at ? t.delivered : ''
}
</script>

<template>
  <ListView :list :columns :row-key="(row) => row.id" :label :empty :filters :export-as>
    <template v-if="$slots.filters" #filters><slot name="filters" /></template>
    <template #head-pick>
      <ElCheckbox :model-value="allPicked" @change="pick(ids, $event)">
        <span class="unseen">{{ t.pickAll }}</span>
      </ElCheckbox>
    </template>
    <template #cell-pick="{ row }">
      <ElCheckbox :model-value="picked?.includes(row.id)" @change="pick([row.id], $event)">
        <span class="unseen">{{ t.pick }} {{ row.business_key }} {{ addressee(row) }}</span>
      </ElCheckbox>
    </template>
    <template #cell-key="{ row }">
      <RouterLink v-if="row.business_key" :to="{ path: '/search', query: { q: row.business_key } }">
        {{ row.business_key }}
      </RouterLink>
      <span v-else class="muted">–</span>
    </template>
    <template #cell-to="{ row }">
      {{ addressee(row) }}
      <small v-if="row.recipient || row.station" class="muted">{{ row.address }}</small>
    </template>
    <template #cell-channel="{ row }">
      {{ channelNames[row.channel] }}
      <small class="muted">{{ row.provider }}</small>
    </template>
    <template #cell-status="{ row }">
      <StatusTag :status="row.status" />
    </template>
    <template #cell-why="{ row }">
      {{ why(row) || (note(row) ? '' : '–') }}
      <small class="muted">{{ note(row) }}</small>
    </template>
    <template #cell-timeline="{ row }">
      <RouterLink :to="timelineLink(row)">{{ t.timeline }}</RouterLink>
    </template>
  </ListView>
</template>

<style scoped>
small {
  display: block;
}
.el-checkbox {
  display: flex;
  height: 22px;
}
</style>
