<script setup lang="ts">
import { ElButton, ElTabPane, ElTabs } from 'element-plus'
import { computed } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import { ApiError } from '@/api'
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import { useAction, useData, useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { words } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { templateWords } from './definition'
import TemplateEditor from './TemplateEditor.vue'
import TemplateVersions from './TemplateVersions.vue'

const props = defineProps<{ name: string }>()

const t = texts(
  {
    content: 'Content',
    versions: 'Versions',
    deliveries: 'Deliveries',
    deleteIt: (key: string) => `Delete “${key}”? Sends and schedules that name it will be refused. Its versions are kept.`,
    deleted: 'This template was deleted, and sends that name it are refused. Rolling back to a version restores it.',
  },
  {
    content: '内容',
    versions: '历史版本',
    deliveries: '发送记录',
    deleteIt: (key) => `删除“${key}”？引用它的发送和定时任务都将失败。历史版本会保留。`,
    deleted: '该模板已被删除，引用它的发送会被拒绝。回滚到任一版本即可恢复。',
  },
)

const router = useRouter()
const view = useFilters<{ tab: string }>('tab')
const tab = computed({
  get: () => (view.tab === 'versions' ? 'versions' : 'content'),
  set: (next) => (view.tab = next === 'versions' ? next : undefined),
})

const path = { key: props.name }
const template = useData(
  () => ['template', props.name],
  () => api.GET('/v1/templates/{key}', { params: { path } }),
)
const versions = useList(
  () => ['template-versions', props.name],
  (query) => api.GET('/v1/templates/{key}/versions', { params: { path, query } }),
)
const deleted = computed(() => template.error instanceof ApiError && template.error.status === 404 && versions.ready)

const remove = useAction(() => api.DELETE('/v1/templates/{key}', { params: { path } }), {
  confirm: () => ({ question: t.deleteIt(props.name), button: words.delete }),
  done: words.deleted,
  then: () => router.replace('/templates'),
})
</script>

<template>
  <PageHeader :title="name" :back="{ to: '/templates', label: pageNames.templates }">
    <template #beside>
      <ToneTag v-if="deleted" tone="bad">{{ words.deleted }}</ToneTag>
      <ToneTag v-else-if="template.data" tone="quiet">{{ templateWords.version }} {{ template.data.version }}</ToneTag>
    </template>
    <template v-if="template.data && !deleted">
      <ElButton :tag="RouterLink" :to="{ path: '/targets', query: { template: name } }">{{ t.deliveries }}</ElButton>
      <template v-if="can('operator')">
        <ElButton :tag="RouterLink" :to="{ path: '/compose', query: { template: name } }">{{ templateWords.send }}</ElButton>
        <ElButton type="danger" plain :loading="remove.busy" @click="remove.run()">{{ words.delete }}</ElButton>
      </template>
    </template>
  </PageHeader>
  <template v-if="deleted">
    <p class="note warn">{{ t.deleted }}</p>
    <TemplateVersions :template-key="name" :versions="versions" />
  </template>
  <DataState v-else :source="template">
    <ElTabs v-model="tab">
      <ElTabPane name="content" :label="t.content"><TemplateEditor :saved="template.data" /></ElTabPane>
      <ElTabPane name="versions" :label="t.versions" lazy>
        <TemplateVersions :template-key="name" :versions="versions" :current="template.data?.version" />
      </ElTabPane>
    </ElTabs>
  </DataState>
</template>

<style scoped>
/* Or the preview could not stay in sight. */
:deep(.el-tabs__content) {
  overflow: visible;
}
</style>
