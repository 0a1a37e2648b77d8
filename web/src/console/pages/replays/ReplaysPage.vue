<script setup lang="ts">
import { ElCheckbox } from 'element-plus'
import { RouterLink } from 'vue-router'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { describeSelection, isWorking, leftOutOf, replayStatusNames, replayTones, replayWords, type Replay } from './replay'

const t = texts(
  {
    hint: 'Who sent what again, and why. Open one for its results.',
    previews: 'Show previews that nobody confirmed',
    noReason: 'No reason given yet',
    replayed: 'Replayed',
    empty: { title: 'Nothing has been replayed yet', hint: 'A replay sends failed deliveries again.' },
    toFailures: 'Go to Failures',
  },
  {
    hint: '谁在何时因何重发了哪些记录。点开可查看结果。',
    previews: '显示未确认的预览',
    noReason: '尚未填写原因',
    replayed: '已重发',
    empty: { title: '还没有重发任务', hint: '重发会再次发送失败的记录。' },
    toFailures: '前往失败处理',
  },
)

const view = useFilters<{ previews: string }>('previews')
const list = useList<Replay>(
  () => ['replays', view.previews],
  (page) => api.GET('/v1/replays', { params: { query: { started: !view.previews, ...page } } }),
  { every: (replays) => (replays?.some(isWorking) ? 2000 : false) },
)

const columns: Column<Replay>[] = [
  { key: 'time', label: words.time, time: (row) => row.created_at },
  { key: 'reason', label: words.reason, value: (row) => row.reason, kind: 'wide' },
  { key: 'what', label: replayWords.what, value: describeSelection, exportOnly: true },
  { key: 'by', label: replayWords.by, value: (row) => row.by },
  { key: 'status', label: words.status, value: (row) => replayStatusNames[row.status] },
  { key: 'replayed', label: t.replayed, value: (row) => (row.status === 'planned' ? 0 : row.replayed), kind: 'number' },
  { key: 'left', label: replayWords.leftOut, value: leftOutOf, kind: 'number' },
  { key: 'id', label: 'ID', value: (row) => row.id, exportOnly: true },
]
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.replays" :hint="t.hint" />
    <ListView :list :columns :row-key="(row) => row.id" :label="pageNames.replays" :empty="t.empty" export-as="replays">
      <template #filters>
        <ElCheckbox :model-value="!!view.previews" :label="t.previews" @change="view.previews = $event ? 'true' : undefined" />
      </template>
      <template #cell-reason="{ row }">
        <RouterLink :to="`/replays/${row.id}`">{{ row.reason ?? t.noReason }}</RouterLink>
        <div class="hint">{{ describeSelection(row) }}</div>
      </template>
      <template #cell-status="{ row }">
        <ToneTag :tone="replayTones[row.status]">{{ replayStatusNames[row.status] }}</ToneTag>
      </template>
      <template #empty>
        <RouterLink to="/failures">{{ t.toFailures }}</RouterLink>
      </template>
    </ListView>
  </div>
</template>
