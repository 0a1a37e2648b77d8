<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton, ElCheckbox, ElTabPane, ElTabs } from 'element-plus'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import type { Query } from '@/api'
import FilterText from '../../components/FilterText.vue'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import ApplicationFilter from '../sending/ApplicationFilter.vue'
import { applicationName, fieldNames } from '../sending/message'
import { book, describeTimes, entryWords, linkTo, placeOf, type Entry, type Kind } from './book'
import EntryActions from './EntryActions.vue'
import EntryStatus from './EntryStatus.vue'

const t = texts(
  {
    hint: 'Notifications that go out by themselves: again and again, or ahead of a date.',
    kinds: { schedule: 'Schedules', reminder: 'Reminders' },
    empty: {
      schedule: {
        title: 'No schedules yet',
        hint: 'A schedule sends a notification again and again, such as each weekday at 09:00.',
      },
      reminder: { title: 'No reminders yet', hint: 'A reminder is sent ahead of a date, once or every year.' },
    },
    prefix: 'Name starts with',
    failing: 'Only failing',
  },
  {
    hint: '按周期或在某个日期之前自动发出的通知。',
    kinds: { schedule: '周期任务', reminder: '日期提醒' },
    empty: {
      schedule: { title: '还没有周期任务', hint: '周期任务会反复发送同一条通知，例如每个工作日 09:00。' },
      reminder: { title: '还没有日期提醒', hint: '日期提醒在某个日期之前发送，可仅一次或每年一次。' },
    },
    prefix: '名称开头',
    failing: '只看失败的',
  },
)

const tab = useFilters<{ kind: string }>('kind')
const kind = computed<Kind>({
  get: () => (tab.kind === 'reminder' ? 'reminder' : 'schedule'),
  set: (next) => (tab.kind = next === 'reminder' ? next : undefined),
})
const filters = useFilters<Query<'listSchedules'>>('application', 'prefix', 'failing')
const list = useList(
  () => ['entries', kind.value, { ...filters }],
  (page) => book.list(kind.value, { ...filters, ...page }),
  { every: () => 30_000 },
)

const columns: Column<Entry>[] = [
  { key: 'name', label: words.name, value: (row) => row.name, kind: 'wide' },
  { key: 'application', label: fieldNames.application, value: (row) => applicationName(row.application), exportOnly: true },
  { key: 'when', label: entryWords.when, value: describeTimes },
  { key: 'zone', label: entryWords.zone, value: (row) => row.timezone, exportOnly: true },
  { key: 'next', label: entryWords.next, time: (row) => row.next[0] },
  { key: 'status', label: words.status, value: (row) => entryWords.statuses[row.status] },
  { key: 'failed', label: entryWords.failing, time: (row) => row.failed_at, exportOnly: true },
  ...(can('operator') ? [{ key: 'actions', label: words.actions, kind: 'actions' } as const] : []),
]
</script>

<template>
  <PageHeader :title="pageNames.schedules" :hint="t.hint">
    <ElButton v-if="can('operator')" :tag="RouterLink" :to="`/schedules/new/${kind}`" type="primary" :icon="Plus">
      {{ entryWords.create[kind] }}
    </ElButton>
  </PageHeader>
  <ElTabs v-model="kind">
    <ElTabPane v-for="(label, name) in t.kinds" :key="name" :name="name" :label="label">
      <ListView
        v-if="name === kind"
        :list="list"
        :columns="columns"
        :row-key="(row) => JSON.stringify([row.application, row.name])"
        :label="label"
        :empty="t.empty[kind]"
        :filters="filters"
        :export-as="`${kind}s`"
      >
        <template #filters>
          <ApplicationFilter v-model="filters.application" />
          <FilterText v-model="filters.prefix" :label="t.prefix" />
          <ElCheckbox :model-value="!!filters.failing" @update:model-value="filters.failing = !!$event">{{
            t.failing
          }}</ElCheckbox>
        </template>
        <template #cell-name="{ row }">
          <RouterLink :to="linkTo(placeOf(kind, row))">{{ row.name }}</RouterLink>
          <div class="hint">{{ applicationName(row.application) }}</div>
        </template>
        <template #cell-when="{ row }">
          {{ describeTimes(row) }}
          <div class="hint">{{ row.timezone }}</div>
        </template>
        <template #cell-status="{ row }"><EntryStatus :entry="row" class="status" /></template>
        <template #cell-actions="{ row }"><EntryActions :kind="kind" :entry="row" in-row /></template>
      </ListView>
    </ElTabPane>
  </ElTabs>
</template>

<style scoped>
.status {
  gap: 4px;
  max-width: 9em;
}
</style>
