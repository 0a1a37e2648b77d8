<script setup lang="ts">
import { ElButton } from 'element-plus'
import { reactive } from 'vue'
import type { Schemas } from '@/api'
import ListView from '../../components/ListView.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useAction, type List } from '../../lib/data'
import { words } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { templateWords } from './definition'
import VersionChanges from './VersionChanges.vue'

type Row = Schemas['TemplateSummary']

/** A deleted template has no current version. */
const props = defineProps<{ templateKey: string; versions: List<Row>; current?: number }>()

const t = texts(
  {
    title: 'Versions',
    current: 'In use',
    saved: 'Saved',
    changes: 'Changes',
    show: 'Show what changed',
    hide: 'Hide',
    restores: (version: number) => `Rolled back to version ${version}`,
    rollBack: 'Roll back to this',
    question: (version: number) =>
      `Use the wording of version ${version} again? It becomes a new version, which senders get at once.`,
    button: 'Roll back',
    done: 'Rolled back',
  },
  {
    title: '历史版本',
    current: '使用中',
    saved: '保存时间',
    changes: '改动',
    show: '查看改动',
    hide: '收起',
    restores: (version) => `回滚到版本 ${version}`,
    rollBack: '回滚到此版本',
    question: (version) => `恢复版本 ${version} 的内容？将生成一个新版本，并立即对所有发送方生效。`,
    button: '回滚',
    done: '已回滚',
  },
)

// The current version's changes are shown until they are hidden, and the others' once they are asked for.
const toggled = reactive(new Map<number, boolean>())
const isOpen = ({ version = 0 }: Row) => toggled.get(version) ?? version === props.current

const rollBack = useAction(
  (version: number) =>
    api.POST('/v1/templates/{key}/rollback', { params: { path: { key: props.templateKey } }, body: { version } }),
  { confirm: (version) => ({ question: t.question(version), button: t.button }), done: t.done },
)

const columns: Column<Row>[] = [
  { key: 'version', label: templateWords.version, value: (row) => row.version },
  { key: 'saved', label: t.saved, time: (row) => row.updated_at },
  { key: 'description', label: templateWords.description, value: (row) => row.description, exportOnly: true },
  { key: 'changes', label: t.changes, kind: 'wide' },
  ...(can('operator') ? [{ key: 'actions', label: words.actions, kind: 'actions' } as const] : []),
]
</script>

<template>
  <ListView
    :list="versions"
    :columns="columns"
    :row-key="(row) => String(row.version)"
    :label="t.title"
    :empty="{ title: t.title }"
    export-as="template-versions"
    class="versions"
  >
    <template #cell-version="{ row }">
      {{ row.version }} <ToneTag v-if="row.version === current" tone="good">{{ t.current }}</ToneTag>
    </template>
    <template #cell-changes="{ row }">
      <div class="row">
        <span v-if="row.restores">{{ t.restores(row.restores) }}</span>
        <ElButton link type="primary" :aria-expanded="isOpen(row)" @click="toggled.set(row.version ?? 0, !isOpen(row))">
          {{ isOpen(row) ? t.hide : t.show }}
        </ElButton>
      </div>
      <VersionChanges v-if="isOpen(row)" :template-key="templateKey" :version="row.version ?? 0" />
    </template>
    <template #cell-actions="{ row }">
      <ElButton v-if="row.version !== current" link type="primary" @click="rollBack.run(row.version ?? 0)">{{
        t.rollBack
      }}</ElButton><span v-else />
    </template>
  </ListView>
</template>

<style scoped>
.versions :deep(td) {
  vertical-align: top;
}
.versions :deep(td.wide) {
  width: 100%;
}
</style>
