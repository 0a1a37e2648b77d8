<script setup lang="ts">
import { ElOption, ElOptionGroup, ElSelect } from 'element-plus'
import { RouterLink } from 'vue-router'
import type { Query, Schemas } from '@/api'
import FilterText from '../../components/FilterText.vue'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { consoleApplication } from '../sending/message'
import { actionGroups, actionName, subjectLink } from './actions'

type Entry = Schemas['AuditEntry']

const t = texts(
  {
    hint: 'Who changed what, and why. Newest first.',
    who: 'Who',
    what: 'What',
    subject: 'Subject',
    detail: 'Detail',
    why: 'Reason and detail',
    all: (area: string) => `${area}: everything`,
    server: 'Server or CLI',
    key: (application: string) => `API key of ${application}`,
    empty: { title: 'Nothing has been changed yet' },
  },
  {
    hint: '谁在何时做了什么修改，以及原因。按时间倒序排列。',
    who: '操作人',
    what: '操作',
    subject: '对象',
    detail: '详情',
    why: '原因与详情',
    all: (area) => `${area}：全部操作`,
    server: '系统或命令行',
    key: (application) => `${application} 的 API 密钥`,
    empty: { title: '还没有操作记录' },
  },
)

/** through names the credential, unless it was an operator's own session. Only then does the server vouch for the name. */
function through({ application }: Entry): string {
  if (application === consoleApplication) return ''
  return application ? t.key(application) : t.server
}

const columns: Column<Entry>[] = [
  { key: 'at', label: words.time, time: (entry) => entry.at },
  { key: 'who', label: t.who, value: (entry) => [entry.by, through(entry)].filter(Boolean).join(' · ') },
  { key: 'what', label: t.what, value: (entry) => actionName(entry.action) },
  { key: 'subject', label: t.subject, value: (entry) => entry.subject },
  { key: 'why', label: t.why, kind: 'wide' },
  { key: 'reason', label: words.reason, value: (entry) => entry.reason, exportOnly: true },
  { key: 'detail', label: t.detail, value: (entry) => JSON.stringify(entry.detail), exportOnly: true },
]

const filters = useFilters<Query<'listAudit'>>('action', 'subject', 'by')
const entries = useList(
  () => ['audit', { ...filters }],
  (page) => api.GET('/v1/audit', { params: { query: { ...filters, ...page } } }),
)
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.audit" :hint="t.hint" />
    <ListView
      :list="entries"
      :columns="columns"
      :row-key="(entry) => entry.id"
      :label="pageNames.audit"
      :empty="t.empty"
      :filters="filters"
      export-as="audit"
    >
      <template #filters>
        <ElSelect v-model="filters.action" class="filter" :placeholder="t.what" :aria-label="t.what" filterable clearable>
          <ElOptionGroup v-for="group in actionGroups" :key="group.area" :label="group.name">
            <ElOption v-if="group.actions.length > 1" :value="group.area" :label="t.all(group.name)" />
            <ElOption v-for="{ action, name } in group.actions" :key="action" :value="action" :label="name" />
          </ElOptionGroup>
        </ElSelect>
        <FilterText v-model="filters.subject" :label="t.subject" />
        <FilterText v-model="filters.by" :label="t.who" />
      </template>
      <template #cell-who="{ row }">
        <div v-if="row.by">{{ row.by }}</div>
        <div v-if="through(row)" class="muted">{{ through(row) }}</div>
      </template>
      <template #cell-subject="{ row }">
        <RouterLink v-if="subjectLink(row)" :to="subjectLink(row) ?? ''">{{ row.subject }}</RouterLink>
        <template v-else>{{ row.subject || '–' }}</template>
      </template>
      <template #cell-why="{ row }">
        <p v-if="row.reason || !row.detail">{{ row.reason || '–' }}</p>
        <details v-if="row.detail">
          <summary>{{ t.detail }}</summary>
          <pre>{{ JSON.stringify(row.detail, null, 2) }}</pre>
        </details>
      </template>
    </ListView>
  </div>
</template>

<style scoped>
summary {
  width: fit-content;
  color: var(--muted);
  cursor: pointer;
}
pre {
  margin-top: 6px;
}
</style>
