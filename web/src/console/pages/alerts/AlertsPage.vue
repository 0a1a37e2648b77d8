<script setup lang="ts">
import { Setting } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { RouterLink } from 'vue-router'
import FilterSelect from '../../components/FilterSelect.vue'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import TimeText from '../../components/TimeText.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { remedy, severityNames, summary, title, type Alert } from './alerts'

const t = texts(
  {
    hint: 'Raised when delivery is in trouble, and resolved about two minutes after the trouble has gone.',
    settings: 'Alert settings',
    alert: 'Alert',
    summary: 'Summary',
    severity: 'Severity',
    raised: 'Raised',
    open: 'Open',
    resolved: 'Resolved',
    empty: { title: 'No alerts', hint: 'Paused providers, many failures, backlogs and stuck work would show here.' },
  },
  {
    hint: '发送出现异常时触发，异常消失约两分钟后自动恢复。',
    settings: '告警设置',
    alert: '告警',
    summary: '说明',
    severity: '级别',
    raised: '触发时间',
    open: '未恢复',
    resolved: '已恢复',
    empty: { title: '没有告警', hint: '服务商暂停、失败率过高、消息积压或任务停滞时，会显示在这里。' },
  },
)

const columns: Column<Alert>[] = [
  { key: 'severity', label: t.severity, value: (alert) => severityNames[alert.severity] },
  { key: 'alert', label: t.alert, kind: 'wide', value: title },
  { key: 'summary', label: t.summary, value: summary, exportOnly: true },
  { key: 'state', label: words.status, value: (alert) => (alert.resolved_at ? t.resolved : t.open) },
  { key: 'raised', label: t.raised, time: (alert) => alert.raised_at },
  { key: 'resolved', label: t.resolved, time: (alert) => alert.resolved_at, exportOnly: true },
]

const filters = useFilters<{ open: 'true' }>('open')
const alerts = useList(
  () => ['alerts', filters.open],
  (page) => api.GET('/v1/alerts', { params: { query: { open: filters.open === 'true', ...page } } }),
  { every: () => 5000 },
)
const tone = (alert: Alert) => (alert.resolved_at ? 'quiet' : alert.severity === 'critical' ? 'bad' : 'warn')
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.alerts" :hint="t.hint">
      <ElButton v-if="can('admin')" :tag="RouterLink" to="/alerts/settings" :icon="Setting">{{ t.settings }}</ElButton>
    </PageHeader>
    <ListView
      :list="alerts"
      :columns="columns"
      :row-key="(alert) => alert.id"
      :label="pageNames.alerts"
      :empty="t.empty"
      :filters="filters"
      export-as="alerts"
    >
      <template #filters><FilterSelect v-model="filters.open" :label="words.status" :names="{ true: t.open }" /></template>
      <template #cell-severity="{ row }">
        <ToneTag :tone="tone(row)">{{ severityNames[row.severity] }}</ToneTag>
      </template>
      <template #cell-alert="{ row }">
        <strong>{{ title(row) }}</strong>
        <p class="muted">{{ summary(row) }}</p>
        <RouterLink v-if="remedy(row)" :to="remedy(row)?.to ?? ''">{{ remedy(row)?.label }}</RouterLink>
      </template>
      <template #cell-state="{ row }">
        <span v-if="row.resolved_at" class="muted">{{ t.resolved }} <TimeText :time="row.resolved_at" ago /></span>
        <strong v-else class="toned" :class="tone(row)">{{ t.open }}</strong>
      </template>
    </ListView>
  </div>
</template>
