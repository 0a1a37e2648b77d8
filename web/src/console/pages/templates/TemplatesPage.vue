<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import FilterText from '../../components/FilterText.vue'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { templatePath } from '../../lib/paths'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { allTemplates } from '../sending/message'
import { templateWords } from './definition'

type Row = Schemas['TemplateSummary']

const t = texts(
  {
    hint: 'Wording that every application shares, with variants for channels and languages.',
    empty: {
      title: 'No templates yet',
      hint: 'With a template, a sender gives only the data, and the wording can change without a release.',
    },
    search: 'Key or description',
    changed: 'Changed',
  },
  {
    hint: '所有应用共用的通知文案，可按渠道和语言分别设置。',
    empty: { title: '还没有模板', hint: '使用模板后，发送方只需提供数据，修改文案无需发版。' },
    search: '标识或说明',
    changed: '修改时间',
  },
)

const filters = useFilters<{ q: string }>('q')
const matches = ({ key, description = '' }: Row) =>
  `${key}\n${description}`.toLowerCase().includes(filters.q?.toLowerCase() ?? '')
const list = useList(
  () => ['templates', filters.q],
  (query) => (filters.q ? allTemplates(matches) : api.GET('/v1/templates', { params: { query } })),
)

const columns: Column<Row>[] = [
  { key: 'key', label: templateWords.key, value: (row) => row.key, kind: 'id' },
  { key: 'description', label: templateWords.description, value: (row) => row.description, kind: 'wide' },
  { key: 'version', label: templateWords.version, value: (row) => row.version, kind: 'number' },
  { key: 'changed', label: t.changed, time: (row) => row.updated_at },
  ...(can('operator') ? [{ key: 'actions', label: words.actions, kind: 'actions' } as const] : []),
]
</script>

<template>
  <PageHeader :title="pageNames.templates" :hint="t.hint">
    <ElButton v-if="can('operator')" :tag="RouterLink" to="/templates/-/new" type="primary" :icon="Plus">{{
      templateWords.create
    }}</ElButton>
  </PageHeader>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(row) => row.key ?? ''"
    :label="pageNames.templates"
    :empty="t.empty"
    :filters="filters"
    export-as="templates"
  >
    <template #filters><FilterText v-model="filters.q" :label="t.search" /></template>
    <template #cell-key="{ row }">
      <RouterLink :to="templatePath(row.key)">{{ row.key }}</RouterLink>
    </template>
    <template #cell-actions="{ row }">
      <RouterLink :to="{ path: '/compose', query: { template: row.key } }">{{ templateWords.send }}</RouterLink>
    </template>
  </ListView>
</template>
