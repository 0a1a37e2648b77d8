<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useList } from '../../lib/data'
import { channelNames, words } from '../../lib/names'
import { providerPath } from '../../lib/paths'
import { can } from '../../lib/session'
import { language, texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import HealthTag from './HealthTag.vue'
import ProviderActions from './ProviderActions.vue'
import ProviderDialog from './ProviderDialog.vue'
import { groupOf, health, limitNames, typeName, useProviders, type Provider } from './providers'

const t = texts(
  {
    hint: 'The accounts and servers that carry every channel but the inbox.',
    add: 'Add provider',
    place: (n: number, of: number) => `choice ${n} of ${of}`,
    empty: { title: 'No providers yet', hint: 'Until an admin adds one, notifications reach only the inbox.' },
  },
  {
    hint: '除站内信外，各渠道都通过这里的账号或服务器发送。',
    add: '添加服务商',
    place: (n, of) => `第 ${n} 顺位，共 ${of} 个`,
    empty: { title: '还没有服务商', hint: '管理员添加服务商之前，通知只能通过站内信送达。' },
  },
)

const providers = useList(
  () => ['providers'],
  (query) => api.GET('/v1/providers', { params: { query } }),
  { every: () => 5000 },
)
const all = useProviders()

function place(provider: Provider): string {
  const group = groupOf(provider, all.data?.items).map((member) => member.name)
  return group.includes(provider.name) ? `${provider.group} · ${t.place(group.indexOf(provider.name) + 1, group.length)}` : ''
}

const why = ({ state, explanation }: Provider) =>
  state.pause === 'manual' ? state.message : (explanation?.[language].meaning ?? state.message)

const columns: Column<Provider>[] = [
  { key: 'name', label: words.name, value: (provider) => provider.name },
  { key: 'channel', label: words.channel, value: ({ channel }) => channel && channelNames[channel] },
  { key: 'type', label: limitNames.type, value: ({ type }) => typeName(type) },
  { key: 'health', label: words.status, kind: 'wide', value: (provider) => health(provider).name },
  { key: 'why', label: words.reason, value: why, exportOnly: true },
  { key: 'group', label: limitNames.group, value: place },
]
const actions: Column<Provider> = { key: 'actions', label: words.actions, kind: 'actions' }

const router = useRouter()
const adding = ref(false)
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.providers" :hint="t.hint">
      <ElButton v-if="can('admin')" type="primary" :icon="Plus" @click="adding = true">{{ t.add }}</ElButton>
    </PageHeader>
    <ListView
      :list="providers"
      :columns="can('operator') ? [...columns, actions] : columns"
      :row-key="(provider) => provider.name"
      :label="pageNames.providers"
      :empty="t.empty"
      export-as="providers"
    >
      <template #cell-name="{ row }">
        <RouterLink :to="providerPath(row.name)">{{ row.name }}</RouterLink>
      </template>
      <template #cell-health="{ row }">
        <HealthTag :provider="row" />
        <p v-if="why(row)" class="hint">{{ why(row) }}</p>
      </template>
      <template #cell-actions="{ row }"><ProviderActions :provider="row" link /></template>
    </ListView>
    <ProviderDialog v-if="adding" @saved="router.push(providerPath($event.name))" @close="adding = false" />
  </div>
</template>
