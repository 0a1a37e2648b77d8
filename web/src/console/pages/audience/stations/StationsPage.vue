<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import type { Query, Schemas } from '@/api'
import FilterText from '../../../components/FilterText.vue'
import ListView from '../../../components/ListView.vue'
import PageHeader from '../../../components/PageHeader.vue'
import { api } from '../../../lib/api'
import type { Column } from '../../../lib/columns'
import { useList } from '../../../lib/data'
import { useFilters } from '../../../lib/filters'
import { valueText } from '../../../lib/json'
import { words } from '../../../lib/names'
import { can } from '../../../lib/session'
import { texts } from '../../../lib/text'
import { pageNames } from '../../../shell/menu'
import { attributesText, terms } from '../names'
import StationDialog from './StationDialog.vue'

const t = texts(
  {
    hint: 'A station is a group such as a shop. What is sent to it lands in one inbox that all its accounts share.',
    add: 'New station',
    search: 'Name or ID',
    accounts: 'Accounts',
    send: 'Notify',
    empty: { title: 'No stations yet', hint: 'A station also appears here as soon as a recipient belongs to it.' },
  },
  {
    hint: '服务站是一组账号，例如一家门店。发给服务站的站内信由其所有账号共用。',
    add: '新建服务站',
    search: '名称或 ID',
    accounts: '查看账号',
    send: '发通知',
    empty: { title: '还没有服务站', hint: '为接收人指定服务站后，它也会自动出现在这里。' },
  },
)

const editing = shallowRef<Schemas['Station']>()
const filters = useFilters<Query<'listStations'>>('q')
const list = useList(
  () => ['stations', { ...filters }],
  (page) => api.GET('/v1/stations', { params: { query: { ...filters, ...page } } }),
)

const columns: Column<Schemas['Station']>[] = [
  { key: 'id', label: terms.id, kind: 'id', value: (s) => s.id },
  { key: 'name', label: words.name, value: (s) => s.name },
  { key: 'attributes', label: terms.attributes, kind: 'wide', value: (s) => attributesText(s.attributes) },
  { key: 'actions', label: words.actions, kind: 'actions' },
]
</script>

<template>
  <PageHeader :title="pageNames.stations" :hint="t.hint">
    <ElButton v-if="can('operator')" type="primary" :icon="Plus" @click="editing = {}">{{ t.add }}</ElButton>
  </PageHeader>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(s) => String(s.id)"
    :label="pageNames.stations"
    :empty="t.empty"
    :filters="filters"
    export-as="stations"
  >
    <template #filters><FilterText v-model="filters.q" :label="t.search" /></template>
    <template #cell-attributes="{ row }">
      <div class="attributes muted">
        <span v-for="(value, name) in row.attributes" :key="name">
          {{ name }} <code>{{ valueText(value) }}</code>
        </span>
        <template v-if="!attributesText(row.attributes)">–</template>
      </div>
    </template>
    <template #cell-actions="{ row }">
      <div class="row links">
        <RouterLink :to="{ path: '/recipients', query: { station: row.id } }">{{ t.accounts }}</RouterLink>
        <template v-if="can('operator')">
          <RouterLink :to="{ path: '/compose', query: { station: row.id } }">{{ t.send }}</RouterLink>
          <ElButton link type="primary" @click="editing = row">{{ words.edit }}</ElButton>
        </template>
      </div>
    </template>
  </ListView>
  <StationDialog v-if="editing" :start="editing" @close="editing = undefined" />
</template>

<style scoped>
.attributes {
  display: flex;
  flex-wrap: wrap;
  gap: 2px 16px;
}
code {
  color: var(--text);
}
.links {
  gap: 16px;
}
</style>
