<!-- Renders a draft, or for those who may not make one the saved template, with sample data. -->
<script setup lang="ts">
import { ElFormItem } from 'element-plus'
import { computed, ref, watch } from 'vue'
import type { Schemas } from '@/api'
import DirectorySelect from '../../components/DirectorySelect.vue'
import SelectField from '../../components/SelectField.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { copyJSON } from '../../lib/json'
import { channelNames, words, type Channel } from '../../lib/names'
import { can } from '../../lib/session'
import { useSettled } from '../../lib/settled'
import { texts } from '../../lib/text'
import MessageSample from '../sending/MessageSample.vue'
import PreviewFault from '../sending/PreviewFault.vue'
import VariableFields from '../sending/VariableFields.vue'
import { standInsFor } from '../sending/variables'
import { languageName, templateWords, type Template } from './definition'

/** language and channel are those being edited, which the preview follows. */
const props = defineProps<{ templateKey?: string; definition: Template; language: string; channel: string }>()

const t = texts(
  {
    title: 'Preview',
    data: 'Sample data',
    all: 'All that it names',
    own: 'The recipient’s',
    standIn: 'Without one, their fields show as [name].',
    blank: 'Write a title or a body to see it here.',
  },
  {
    title: '预览',
    data: '示例数据',
    all: '全部已设渠道',
    own: '跟随接收人',
    standIn: '不选择时，接收人字段显示为 [name] 等占位符。',
    blank: '填写标题或正文后，这里会显示效果。',
  },
)

const data = ref<Record<string, unknown>>()
const shown = ref<{ language?: string; channel?: string }>({})
watch(
  () => ({ language: props.language || undefined, channel: props.channel || undefined }),
  (edited) => (shown.value = edited),
  { immediate: true },
)
const languages = computed<Record<string, string>>(() => ({
  '': t.own,
  ...Object.fromEntries(Object.keys(props.definition.locales ?? {}).map((tag) => [tag, languageName(tag)])),
}))
const channelChoices: Record<string, string> = { '': t.all, ...channelNames }

const recipientId = ref<string>()
const recipient = useData(
  () => ['directory-entry', 'recipients', recipientId.value],
  () => api.GET('/v1/recipients/{id}', { params: { path: { id: recipientId.value ?? '' } } }),
  { when: () => !!recipientId.value },
)
const station = useData(
  () => ['directory-entry', 'stations', recipient.data?.station],
  () => api.GET('/v1/stations/{id}', { params: { path: { id: String(recipient.data?.station) } } }),
  { when: () => !!recipient.data?.station },
)

function sampleRecipient(): Schemas['SampleRecipient'] | undefined {
  if (!recipient.data) return undefined
  const { id, name, phone, email, locale, timezone, role, attributes } = recipient.data
  const at = station.data && { id: station.data.id, name: station.data.name, attributes: station.data.attributes }
  return { id, name, phone, email, locale, timezone, role, attributes, station: at }
}

const asked = useSettled(() => ({
  template: props.definition,
  trial: {
    data: { ...standInsFor(props.definition), ...copyJSON(data.value ?? {}) },
    recipient: sampleRecipient(),
    locale: shown.value.language,
    channels: shown.value.channel ? [shown.value.channel as Channel] : undefined,
  },
}))
const blank = computed(() => {
  const { title, body, channels, options } = asked.value.template
  return !title && !body && !options && !Object.keys(channels ?? {}).length
})
const preview = useData(
  () => ['template-preview', JSON.stringify(asked.value)],
  () => {
    const { template, trial } = asked.value
    return can('operator')
      ? api.POST('/v1/templates/preview', { body: { ...trial, template } })
      : api.POST('/v1/templates/{key}/preview', { params: { path: { key: props.templateKey ?? '' } }, body: trial })
  },
  { keep: true, when: () => !blank.value },
)
</script>

<template>
  <section class="card stack" :aria-label="t.title">
    <h2>{{ t.title }}</h2>
    <p v-if="blank" class="muted">{{ t.blank }}</p>
    <PreviewFault v-else-if="preview.error" :error="preview.error" />
    <template v-else>
      <div v-for="(message, name) in preview.data?.channels" :key="name" class="stack channel">
        <h3>{{ channelNames[name as Channel] }}</h3>
        <MessageSample :channel="name as Channel" :message="message" />
      </div>
    </template>
    <div class="trial">
      <VariableFields v-model="data" :label="t.data" :template="definition" />
      <div class="fields">
        <SelectField v-model="shown.channel" :label="words.channel" :names="channelChoices" default="" />
        <SelectField v-model="shown.language" :label="templateWords.language" :names="languages" default="" />
      </div>
      <ElFormItem :label="words.recipient">
        <DirectorySelect v-model="recipientId" kind="recipients" :label="words.recipient" />
        <p class="hint">{{ t.standIn }}</p>
      </ElFormItem>
    </div>
  </section>
</template>

<style scoped>
.card {
  gap: 12px;
  padding-bottom: 4px;
}
.channel {
  gap: 6px;
}
.trial {
  margin-top: 4px;
  padding-top: 16px;
  border-top: 1px solid var(--line);
}
.trial :deep(.fields) {
  grid-template-columns: repeat(auto-fit, minmax(140px, 1fr));
}
</style>
