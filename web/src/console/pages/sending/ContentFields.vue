<!-- What a message says: text of its own, or a stored template with its data. -->
<script setup lang="ts">
import { ElFormItem, ElOption, ElSelect } from 'element-plus'
import { computed } from 'vue'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import ErrorNote from '../../components/ErrorNote.vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { valueText } from '../../lib/json'
import { texts } from '../../lib/text'
import { allTemplates, fieldNames, formatNames, type Message } from './message'
import VariableFields from './VariableFields.vue'

const message = defineModel<Message>({ required: true })

const t = texts(
  {
    source: 'Where the text comes from',
    sources: { own: 'Write it here', template: 'Use a template' },
    choose: 'Choose a template',
    none: 'There are no templates yet',
    data: 'Variables',
  },
  {
    source: '内容来源',
    sources: { own: '直接填写', template: '使用模板' },
    choose: '请选择模板',
    none: '还没有模板',
    data: '模板变量',
  },
)

// The server takes one or the other, so what is switched away from waits here.
let aside: Message = {}
const source = computed({
  get: () => (message.value.template === undefined ? 'own' : 'template'),
  set(next) {
    const { title, body, format, template, data } = message.value
    const blank = { title: undefined, body: undefined, format: undefined, data: undefined }
    Object.assign(message.value, blank, { template: next === 'template' ? '' : undefined }, aside)
    aside = { title, body, format, template, data }
  },
})

const key = computed(() => valueText(message.value.template))
const templates = useData(
  () => ['templates-to-send'],
  () => allTemplates(),
  { when: () => source.value === 'template' },
)
const template = useData(
  () => ['template', key.value],
  () => api.GET('/v1/templates/{key}', { params: { path: { key: key.value } } }),
  { when: () => !!key.value },
)
</script>

<template>
  <ElFormItem><ChoiceButtons v-model="source" :label="t.source" :names="t.sources" /></ElFormItem>
  <template v-if="source === 'own'">
    <TextField v-model="message.title" :label="fieldNames.title" maxlength="500" />
    <TextField v-model="message.body" :label="fieldNames.body" :rows="4" />
  </template>
  <template v-else>
    <ElFormItem :label="fieldNames.template">
      <ElSelect
        :model-value="key"
        filterable
        default-first-option
        fit-input-width
        :placeholder="t.choose"
        :no-data-text="t.none"
        :loading="templates.loading"
        @change="message.template = $event"
      >
        <ElOption
          v-for="{ key: name = '', description } in templates.data?.items"
          :key="name"
          :value="name"
          :label="description ? `${name} · ${description}` : name"
        />
      </ElSelect>
      <ErrorNote :error="templates.error" />
    </ElFormItem>
    <VariableFields v-if="template.data" v-model="message.data" :label="t.data" :template="template.data" />
  </template>
  <div class="fields">
    <SelectField
      v-if="source === 'own'"
      v-model="message.format"
      :label="fieldNames.format"
      :names="formatNames"
      default="text"
    />
    <TextField v-model="message.url" :label="fieldNames.url" placeholder="/orders/PO-7" />
  </div>
</template>
