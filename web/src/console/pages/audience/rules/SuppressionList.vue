<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { computed, shallowRef } from 'vue'
import type { Query, Schemas } from '@/api'
import FilterSelect from '../../../components/FilterSelect.vue'
import FilterText from '../../../components/FilterText.vue'
import ListView from '../../../components/ListView.vue'
import { api } from '../../../lib/api'
import type { Column } from '../../../lib/columns'
import { useList } from '../../../lib/data'
import { useFilters } from '../../../lib/filters'
import { channelNames, words } from '../../../lib/names'
import { can } from '../../../lib/session'
import { texts } from '../../../lib/text'
import { addressedChannelNames, terms } from '../names'
import SuppressionDialog from './SuppressionDialog.vue'

type Entry = Schemas['Suppression']

defineProps<{ label: string }>()

const t = texts(
  {
    hint: 'Nothing is sent to these addresses on their channel, whatever the topic or priority. Replays are no exception.',
    search: 'Whole address',
    address: 'Address',
    added: 'Added',
    add: 'Add addresses',
    removeSeveral: 'Remove several',
    empty: { title: 'No address is suppressed', hint: 'Add those who have unsubscribed or complained.' },
  },
  {
    hint: '名单中的地址在对应渠道上不会收到任何消息，无论主题和优先级，重发也不例外。',
    search: '完整的手机号或地址',
    address: '地址',
    added: '添加时间',
    add: '添加地址',
    removeSeveral: '批量移除',
    empty: { title: '禁发名单为空', hint: '可以把已退订或投诉的地址加进来。' },
  },
)

const dialog = shallowRef<{ mode: 'add' | 'remove'; entry?: Entry }>()
const filters = useFilters<Query<'listSuppressions'>>('address', 'channel')
const list = useList(
  () => ['suppressions', { ...filters }],
  (page) => api.GET('/v1/suppressions', { params: { query: { ...filters, ...page } } }),
)

const columns = computed<Column<Entry>[]>(() => [
  { key: 'address', label: t.address, kind: 'id', value: (entry) => entry.address },
  { key: 'channel', label: words.channel, value: (entry) => channelNames[entry.channel] },
  { key: 'reason', label: words.reason, kind: 'wide', value: (entry) => entry.reason },
  { key: 'added', label: t.added, time: (entry) => entry.created_at },
  ...(can('operator') ? [{ key: 'actions', label: words.actions, kind: 'actions' as const }] : []),
])
</script>

<template>
  <p class="muted">{{ t.hint }}</p>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(entry) => `${entry.channel} ${entry.address} ${entry.created_at}`"
    :label="label"
    :empty="t.empty"
    :filters="filters"
    export-as="suppressions"
  >
    <template #filters>
      <FilterText v-model="filters.address" :label="t.search" />
      <FilterSelect v-model="filters.channel" :label="words.channel" :names="addressedChannelNames" />
    </template>
    <template v-if="can('operator')" #tools>
      <ElButton type="primary" :icon="Plus" @click="dialog = { mode: 'add' }">{{ t.add }}</ElButton>
      <ElButton @click="dialog = { mode: 'remove' }">{{ t.removeSeveral }}</ElButton>
    </template>
    <template #cell-actions="{ row }">
      <ElButton link type="danger" @click="dialog = { mode: 'remove', entry: row }">{{ terms.remove }}</ElButton>
    </template>
  </ListView>
  <SuppressionDialog v-if="dialog" v-bind="dialog" @close="dialog = undefined" />
</template>
