<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import type { Query, Schemas } from '@/api'
import DirectorySelect from '../../../components/DirectorySelect.vue'
import FilterSelect from '../../../components/FilterSelect.vue'
import FilterText from '../../../components/FilterText.vue'
import ListView from '../../../components/ListView.vue'
import PageHeader from '../../../components/PageHeader.vue'
import ToneTag from '../../../components/ToneTag.vue'
import { api } from '../../../lib/api'
import type { Column } from '../../../lib/columns'
import { useList } from '../../../lib/data'
import { useFilters } from '../../../lib/filters'
import { words } from '../../../lib/names'
import { recipientPath } from '../../../lib/paths'
import { can, isMasked } from '../../../lib/session'
import { texts } from '../../../lib/text'
import { pageNames } from '../../../shell/menu'
import { attributesText, recipientRoleNames, terms } from '../names'
import RecipientDialog from './RecipientDialog.vue'

const t = texts(
  {
    hint: 'Who can be notified, which station they belong to, and how each channel reaches them.',
    add: 'New recipient',
    search: 'Name, ID, phone or e-mail',
    unseen: (id: string) => `Open “${id}” as an ID without a profile`,
    empty: {
      title: 'No recipients yet',
      hint: 'Your applications usually keep this directory up to date. An ID without a profile can still get inbox messages.',
    },
  },
  {
    hint: '通知的接收人、所属服务站，以及各渠道的联系方式。',
    add: '新建接收人',
    search: '名称、ID、手机号或邮箱',
    unseen: (id) => `查看未建档的 ID“${id}”`,
    empty: { title: '还没有接收人', hint: '接收人通常由业务系统同步。没有建档的 ID 也能收到站内信。' },
  },
)

const router = useRouter()
const adding = ref(false)
const filters = useFilters<Query<'listRecipients'>>('q', 'station', 'role', 'active')
const list = useList(
  () => ['recipients', { ...filters }],
  (page) => api.GET('/v1/recipients', { params: { query: { ...filters, ...page } } }),
)

function added(id?: string) {
  adding.value = false
  if (id) void router.push(recipientPath(id))
}

const columns: Column<Schemas['Recipient']>[] = [
  { key: 'id', label: terms.id, kind: 'id', value: (r) => r.id },
  { key: 'name', label: words.name, value: (r) => r.name },
  { key: 'station', label: words.station, value: (r) => r.station },
  { key: 'role', label: terms.role, value: (r) => recipientRoleNames[r.role ?? 'customer'] },
  { key: 'phone', label: terms.phone, value: (r) => r.phone },
  { key: 'email', label: terms.email, value: (r) => r.email },
  { key: 'active', label: words.status, value: (r) => (r.active ? terms.active : terms.inactive) },
  { key: 'locale', label: terms.locale, exportOnly: true, value: (r) => r.locale },
  { key: 'timezone', label: terms.timezone, exportOnly: true, value: (r) => r.timezone },
  {
    key: 'addresses',
    label: terms.addresses,
    exportOnly: true,
    value: (r) => r.addresses?.map(({ provider, value }) => `${provider}: ${value}`).join('\n'),
  },
  { key: 'attributes', label: terms.attributes, exportOnly: true, value: (r) => attributesText(r.attributes) },
]
</script>

<template>
  <PageHeader :title="pageNames.recipients" :hint="t.hint">
    <ElButton v-if="can('operator')" type="primary" :icon="Plus" @click="adding = true">{{ t.add }}</ElButton>
  </PageHeader>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(r) => String(r.id)"
    :label="pageNames.recipients"
    :empty="t.empty"
    :filters="filters"
    export-as="recipients"
  >
    <template #filters>
      <FilterText v-model="filters.q" class="search" :label="t.search" />
      <DirectorySelect
        v-model="filters.station"
        class="filter"
        kind="stations"
        :label="words.station"
        :placeholder="words.station"
      />
      <FilterSelect v-model="filters.role" :label="terms.role" :names="recipientRoleNames" />
      <FilterSelect v-model="filters.active" :label="words.status" :names="{ true: terms.active, false: terms.inactive }" />
    </template>
    <template #cell-id="{ row }">
      <template v-if="isMasked(row.id)">{{ row.id }}</template>
      <RouterLink v-else :to="recipientPath(row.id)">{{ row.id }}</RouterLink>
    </template>
    <template #cell-active="{ row }">
      <ToneTag :tone="row.active ? 'good' : 'quiet'">{{ row.active ? terms.active : terms.inactive }}</ToneTag>
    </template>
  </ListView>
  <p
    v-if="filters.q && list.ready && !list.items.length && !filters.station && !filters.role && !filters.active"
    class="unlisted"
  >
    <RouterLink :to="recipientPath(filters.q)">{{ t.unseen(filters.q) }}</RouterLink>
  </p>
  <RecipientDialog v-if="adding" :start="{ station: filters.station }" @close="added" />
</template>

<style scoped>
.row > .filter.search {
  min-width: 260px;
}
.unlisted {
  overflow-wrap: anywhere;
  text-align: center;
}
</style>
