<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import FilterText from '../../../components/FilterText.vue'
import ListView from '../../../components/ListView.vue'
import PageHeader from '../../../components/PageHeader.vue'
import ToneTag from '../../../components/ToneTag.vue'
import { api } from '../../../lib/api'
import type { Column } from '../../../lib/columns'
import { useAction, useList } from '../../../lib/data'
import { useFilters } from '../../../lib/filters'
import { parseDuration, formatSetDuration } from '../../../lib/format'
import { words } from '../../../lib/names'
import { can } from '../../../lib/session'
import { texts } from '../../../lib/text'
import { pageNames } from '../../../shell/menu'
import { allTopics } from '../data'
import { terms } from '../names'
import TopicDialog from './TopicDialog.vue'

type Topic = Schemas['Topic']

const t = texts(
  {
    hint: 'A notification may have any topic. Those listed here get a name, and appear in users’ notification settings.',
    add: 'New topic',
    search: 'Key or name',
    key: 'Key',
    description: 'Description',
    muting: 'Muting',
    mandatory: 'Mandatory',
    optional: 'Can be muted',
    byRules: 'As in the rules',
    kept: 'Always sent',
    dropped: (span: string) => `Skipped for ${span}`,
    empty: { title: 'No topics yet', hint: 'Add one to let users mute it by name, or to make sure that nobody can.' },
    question: ({ name, key, mandatory }: Topic) =>
      `“${name ?? key}” will leave users’ settings${mandatory ? ', and will no longer be mandatory' : ''}. Notifications can still use it, and its mutes and caps stay.`,
  },
  {
    hint: '通知可以使用任意主题。在这里登记的主题有显示名称，并会出现在用户的通知设置中。',
    add: '新建主题',
    search: '标识、名称或说明',
    key: '标识',
    description: '说明',
    muting: '屏蔽',
    mandatory: '必收',
    optional: '可屏蔽',
    byRules: '跟随全局规则',
    kept: '不去重',
    dropped: (span) => `${span}内去重`,
    empty: { title: '还没有主题', hint: '登记主题后，用户可以按名称屏蔽它；也可以把它设为必收。' },
    question: ({ name, key, mandatory }) =>
      `“${name ?? key}”将不再出现在用户的通知设置中${mandatory ? '，也不再是必收主题' : ''}。通知仍可使用该主题，已有的屏蔽和频次上限会保留。`,
  },
)

const editing = shallowRef<Topic>()
const filters = useFilters<{ q: string }>('q')
const list = useList(
  () => ['topics', filters.q],
  () => {
    const sought = filters.q?.toLowerCase() ?? ''
    return allTopics(({ key, name, description }) => [key, name, description].join('\n').toLowerCase().includes(sought))
  },
)
const remove = useAction((topic: Topic) => api.DELETE('/v1/topics/{key}', { params: { path: { key: String(topic.key) } } }), {
  confirm: (topic) => ({ question: t.question(topic), button: words.delete }),
  done: words.deleted,
})

function repeatsText({ repeat_window: span }: Topic) {
  if (!span) return t.byRules
  return parseDuration(span) ? t.dropped(formatSetDuration(span)) : t.kept
}

const columns: Column<Topic>[] = [
  { key: 'key', label: t.key, kind: 'id', value: (topic) => topic.key },
  { key: 'name', label: words.name, value: (topic) => topic.name },
  { key: 'description', label: t.description, kind: 'wide', value: (topic) => topic.description },
  { key: 'mandatory', label: t.muting, value: (topic) => (topic.mandatory ? t.mandatory : t.optional) },
  { key: 'repeats', label: terms.repeats, value: repeatsText },
  { key: 'actions', label: words.actions, kind: 'actions' },
]
</script>

<template>
  <PageHeader :title="pageNames.topics" :hint="t.hint">
    <ElButton v-if="can('operator')" type="primary" :icon="Plus" @click="editing = {}">{{ t.add }}</ElButton>
  </PageHeader>
  <ListView
    :list="list"
    :columns="columns"
    :row-key="(topic) => String(topic.key)"
    :label="pageNames.topics"
    :empty="t.empty"
    :filters="filters"
    export-as="topics"
  >
    <template #filters><FilterText v-model="filters.q" :label="t.search" /></template>
    <template #cell-mandatory="{ row }">
      <ToneTag :tone="row.mandatory ? 'busy' : 'quiet'">{{ row.mandatory ? t.mandatory : t.optional }}</ToneTag>
    </template>
    <template #cell-actions="{ row }">
      <div class="row links">
        <RouterLink :to="{ path: '/targets', query: { topic: row.key } }">{{ pageNames.targets }}</RouterLink>
        <template v-if="can('operator')">
          <ElButton link type="primary" @click="editing = row">{{ words.edit }}</ElButton>
          <ElButton link type="danger" @click="remove.run(row)">{{ words.delete }}</ElButton>
        </template>
      </div>
    </template>
  </ListView>
  <TopicDialog v-if="editing" :start="editing" @close="editing = undefined" />
</template>

<style scoped>
.links {
  gap: 12px;
}
</style>
