<script setup lang="ts">
import { ElButton, ElFormItem } from 'element-plus'
import { computed, ref, shallowRef, watch } from 'vue'
import { useRouter } from 'vue-router'
import ErrorNote from '../../components/ErrorNote.vue'
import JsonInput from '../../components/JsonInput.vue'
import TextField from '../../components/TextField.vue'
import { api, result } from '../../lib/api'
import { ifAbsent } from '../../lib/create'
import { confirmed, useAction } from '../../lib/data'
import { useLeaveWarning } from '../../lib/leave'
import { words } from '../../lib/names'
import { templatePath } from '../../lib/paths'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import FormCard from '../sending/FormCard.vue'
import FormWithPreview from '../sending/FormWithPreview.vue'
import { definitionOf, templateWords, type Template } from './definition'
import DefinitionFields from './DefinitionFields.vue'
import TemplatePreview from './TemplatePreview.vue'

const props = defineProps<{ saved?: Template }>()

const t = texts(
  {
    about: 'About it',
    keyHint: 'What senders name it by. It cannot be changed later.',
    descriptionHint: 'For those who manage templates. It is never sent.',
    wording: 'Wording',
    json: 'Show as JSON',
    form: 'Show as a form',
    whole: 'The whole definition',
    save: 'Save as a new version',
    discard: 'Discard changes',
    unsaved: 'Not saved yet. Senders get it as soon as it is.',
    overtaken: (version = 0) => `Version ${version} was saved while you were editing. Yours would replace its wording.`,
  },
  {
    about: '基本信息',
    keyHint: '发送方通过它引用模板，创建后不可修改。',
    descriptionHint: '仅供管理模板时查看，不会发送。',
    wording: '文案',
    json: '切换到 JSON',
    form: '切换到表单',
    whole: '完整定义',
    save: '保存为新版本',
    discard: '放弃修改',
    unsaved: '尚未保存。保存后立即对所有发送方生效。',
    overtaken: (version = 0) => `在你编辑期间已保存了版本 ${version}，继续保存将取代它的内容。`,
  },
)

const readonly = !can('operator')
const key = ref(props.saved?.key)
const language = ref('')
const channel = ref('')
const asJSON = ref(false)

/** base is the version that the draft began as. */
const base = shallowRef(props.saved)
const draft = ref(definitionOf(props.saved))
const changed = computed(() => JSON.stringify(draft.value) !== JSON.stringify(definitionOf(base.value)))

function begin(from?: Template) {
  base.value = from
  draft.value = definitionOf(from)
}
watch(
  () => props.saved,
  (saved) => changed.value || begin(saved),
)
watch(draft, ({ locales, channels }) => {
  const variant = locales?.[language.value]
  if (!variant) language.value = ''
  if (!(variant ? variant.channels : channels)?.[channel.value]) channel.value = ''
})
useLeaveWarning(() => changed.value)

const router = useRouter()
const params = () => ({ path: { key: key.value ?? '' } })
const get = () => api.GET('/v1/templates/{key}', { params: params() })
const put = () => api.PUT('/v1/templates/{key}', { params: params(), body: draft.value })
const save = useAction(() => (props.saved ? put() : ifAbsent(get(), put)), {
  inline: true,
  done: words.saved,
  then(saved) {
    begin(saved)
    return props.saved ?? router.replace(templatePath(params().path.key))
  },
})

const submitting = ref(false)
async function submit() {
  submitting.value = true
  // If this look fails, so will the save, which says why.
  const latest = props.saved && (await result(get()).catch(() => undefined))
  const overtaken = latest && latest.version !== base.value?.version
  if (!overtaken || (await confirmed({ question: t.overtaken(latest.version), button: words.save }))) await save.run()
  submitting.value = false
}
</script>

<template>
  <FormWithPreview @submit="submit">
    <FormCard :title="t.about">
      <TextField
        v-if="!saved"
        v-model="key"
        :label="templateWords.key"
        :hint="t.keyHint"
        placeholder="order-closed"
        class="code"
        required
      />
      <TextField
        :label="templateWords.description"
        :hint="t.descriptionHint"
        :readonly="readonly"
        maxlength="500"
        :model-value="draft.description"
        @update:model-value="draft = { ...draft, description: $event }"
      />
    </FormCard>
    <FormCard :title="t.wording">
      <template #tools>
        <ElButton link type="primary" @click="asJSON = !asJSON">{{ asJSON ? t.form : t.json }}</ElButton>
      </template>
      <ElFormItem v-if="asJSON" :label="t.whole">
        <JsonInput :model-value="draft" :rows="12" :disabled="readonly" @update:model-value="draft = $event ?? {}" />
      </ElFormItem>
      <DefinitionFields v-else v-model="draft" v-model:language="language" v-model:channel="channel" :readonly="readonly" />
    </FormCard>
    <template #preview
      ><TemplatePreview :template-key="saved?.key" :definition="draft" :language="language" :channel="channel"
    /></template>
    <template v-if="!readonly" #end>
      <ErrorNote :error="save.error" />
      <div class="row">
        <ElButton type="primary" size="large" native-type="submit" :loading="submitting" :disabled="!changed">
          {{ saved ? t.save : words.save }}
        </ElButton>
        <template v-if="saved && changed">
          <ElButton size="large" @click="begin(saved)">{{ t.discard }}</ElButton>
          <span class="muted">{{ t.unsaved }}</span>
        </template>
      </div>
    </template>
  </FormWithPreview>
</template>
