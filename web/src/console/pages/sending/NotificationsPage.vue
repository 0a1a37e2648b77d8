<script setup lang="ts">
import { EditPen } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { RouterLink } from 'vue-router'
import type { Query, Schemas } from '@/api'
import FilterText from '../../components/FilterText.vue'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import StatusTag from '../../components/StatusTag.vue'
import TimeField from '../../components/TimeField.vue'
import TimeText from '../../components/TimeText.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { channelNames, stateNames, statusNames, words, type State } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { filterNames } from '../targets/filters'
import ApplicationFilter from './ApplicationFilter.vue'
import { applicationName, fieldNames } from './message'
import StateCounts from './StateCounts.vue'
import { titleOf } from './title'
import WithdrawButtons from './WithdrawButtons.vue'

type Row = Schemas['Notification']

const t = texts(
  {
    hint: 'What applications, schedules and operators have sent, newest first.',
    empty: { title: 'Nothing has been sent yet', hint: 'Notifications appear here as soon as they are accepted.' },
    notification: 'Notification',
    channels: 'Channels',
    counts: 'Deliveries',
    accepted: 'Accepted',
    byTime: 'Filter by time',
    sendAt: 'Send at',
    recalled: 'Recalled',
  },
  {
    hint: '各应用、定时任务和控制台发出的通知，最新的在前。',
    empty: { title: '还没有发送过通知', hint: '通知一经受理就会显示在这里。' },
    notification: '通知',
    channels: '渠道',
    counts: '发送情况',
    accepted: '受理时间',
    byTime: '按时间筛选',
    sendAt: '定时发送于',
    recalled: '已撤回',
  },
)

const filters = useFilters<Query<'listNotifications'>>('application', 'business_key', 'from', 'to')
const byTime = ref(false)
const list = useList(
  () => ['notifications', { ...filters }],
  (page) => api.GET('/v1/notifications', { params: { query: { ...filters, ...page } } }),
  { every: (rows) => (rows?.some(({ status }) => status === 'processing') ? 3000 : 15_000) },
)

const columns: Column<Row>[] = [
  { key: 'id', label: 'ID', value: (row) => row.id, exportOnly: true },
  { key: 'title', label: t.notification, value: titleOf, kind: 'wide' },
  { key: 'order', label: fieldNames.orderNumber, value: (row) => row.business_key, exportOnly: true },
  { key: 'topic', label: words.topic, value: (row) => row.topic, exportOnly: true },
  { key: 'application', label: fieldNames.application, value: (row) => applicationName(row.application) },
  { key: 'channels', label: t.channels, value: (row) => row.channels.map((c) => channelNames[c]).join(', '), exportOnly: true },
  { key: 'status', label: words.status, value: (row) => (row.recalled_at ? t.recalled : statusNames[row.status]) },
  { key: 'counts', label: t.counts },
  ...(Object.keys(stateNames) as State[]).map((state) => ({
    key: state,
    label: stateNames[state],
    value: (row: Row) => row.counts[state],
    exportOnly: true,
  })),
  { key: 'accepted', label: t.accepted, time: (row) => row.created_at },
  { key: 'sendAt', label: t.sendAt, time: (row) => row.send_at, exportOnly: true },
  ...(can('operator') ? [{ key: 'actions', label: words.actions, kind: 'actions' } as const] : []),
]
</script>

<template>
  <PageHeader :title="pageNames.notifications" :hint="t.hint">
    <ElButton v-if="can('operator')" :tag="RouterLink" to="/compose" type="primary" :icon="EditPen">{{
      pageNames.compose
    }}</ElButton>
  </PageHeader>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(row) => row.id"
    :label="pageNames.notifications"
    :empty="t.empty"
    :filters="filters"
    export-as="notifications"
  >
    <template #filters>
      <ApplicationFilter v-model="filters.application" />
      <FilterText v-model="filters.business_key" :label="fieldNames.orderNumber" />
      <div v-if="byTime || filters.from || filters.to" class="row span">
        <TimeField v-model="filters.from" :label="filterNames.from" />
        <TimeField v-model="filters.to" :label="filterNames.to" />
      </div>
      <ElButton v-else text @click="byTime = true">{{ t.byTime }}</ElButton>
    </template>
    <template #cell-title="{ row }">
      <RouterLink :to="`/notifications/${row.id}`">{{ titleOf(row) }}</RouterLink>
      <div class="hint">{{ [row.business_key, ...row.channels.map((c) => channelNames[c])].filter(Boolean).join(' · ') }}</div>
    </template>
    <template #cell-status="{ row }">
      <ToneTag v-if="row.recalled_at" tone="quiet">{{ t.recalled }}</ToneTag>
      <StatusTag v-else :status="row.status" />
      <div v-if="row.status === 'scheduled'" class="hint"><TimeText :time="row.send_at" /></div>
    </template>
    <template #cell-counts="{ row }"><StateCounts :counts="row.counts" /></template>
    <template #cell-actions="{ row }"><WithdrawButtons :notification="row" :title="titleOf(row)" /></template>
  </ListView>
</template>

<style scoped>
.span {
  flex-basis: 100%;
  column-gap: 16px;
}
.span .el-form-item {
  margin: 0;
}
</style>
