<!-- Which provider a channel sends through, and the approved templates of those that take no free text. -->
<script setup lang="ts">
import { ElFormItem } from 'element-plus'
import { computed } from 'vue'
import EntriesInput from '../../components/EntriesInput.vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { channelNames, words } from '../../lib/names'
import { texts } from '../../lib/text'
import { carriersOf, takesTemplates, useProviders } from '../providers/providers'
import type { Choice, OutsideChannel } from './message'

const props = defineProps<{
  channel: OutsideChannel
  /** A stored template supplies the approved ones, so they are shown only if the send has its own. */
  templated?: boolean
  /** Also asks for a queue's routing key. */
  routed?: boolean
  paramsHint?: string
  disabled?: boolean
}>()
const model = defineModel<Choice>()

const t = texts(
  {
    automatic: 'Automatic',
    none: 'This channel has no provider yet.',
    params: 'Parameters',
    routingKey: 'Routing key',
    group: (name: string) => `${name} (group)`,
    paused: (name: string) => `${name} (paused)`,
    approved: (name: string) => `Approved template at ${name}`,
    hint: 'This provider sends only templates that it has approved, filled with the parameters.',
  },
  {
    automatic: '自动选择',
    none: '该渠道还没有服务商。',
    params: '模板参数',
    routingKey: '路由键',
    group: (name) => `${name}（分组）`,
    paused: (name) => `${name}（已暂停）`,
    approved: (name) => `${name} 的已审核模板`,
    hint: '该服务商只能发送已审核的模板，内容由模板参数填充。',
  },
)

const all = useProviders()
const providers = computed(() => carriersOf(props.channel, all.data?.items))
const none = computed(() => all.ready && providers.value.length === 0)
const queued = computed(() => props.routed && props.channel === 'mq')

// A group robot is never chosen by itself.
const mustChoose = computed(
  () => providers.value.length > 1 || providers.value[0]?.type === 'wecom-robot' || model.value?.provider,
)
const choices = computed<Record<string, string>>(() =>
  Object.fromEntries([
    ['', t.automatic],
    ...providers.value.flatMap(({ group }) => (group ? [[group, t.group(group)]] : [])),
    ...providers.value.map(({ name, paused }) => [name, paused ? t.paused(name) : name]),
  ]),
)

/** approvers may have to send it: the one that is chosen, and those that it fails over to. */
const approvers = computed(() => {
  const chosen = model.value?.provider
  const group = providers.value.find(({ name }) => name === chosen)?.group ?? chosen
  const possible = providers.value.filter((p) => !chosen || p.name === chosen || p.group === group)
  const needing = props.templated ? [] : possible.filter((p) => takesTemplates(p.type))
  return [...new Set([...needing.map((p) => p.name), ...Object.keys(model.value?.templates ?? {})])]
})

function setTemplate(provider: string, template?: string) {
  const entries = Object.entries({ ...model.value?.templates, [provider]: template ?? '' }).filter(([, id]) => id !== '')
  model.value = { ...model.value, templates: entries.length ? Object.fromEntries(entries) : undefined }
}
</script>

<template>
  <fieldset v-if="none || queued || mustChoose || approvers.length || model?.params || $slots.default" :disabled="disabled">
    <legend>{{ channelNames[channel] }}</legend>
    <p v-if="none" class="hint">{{ t.none }}</p>
    <SelectField
      v-if="mustChoose"
      :label="words.provider"
      :names="choices"
      default=""
      :disabled="disabled"
      :model-value="model?.provider"
      @update:model-value="model = { ...model, provider: $event }"
    />
    <p v-if="approvers.length" class="hint">{{ t.hint }}</p>
    <div class="fields">
      <TextField
        v-for="name in approvers"
        :key="name"
        :label="t.approved(name)"
        :model-value="model?.templates?.[name]"
        @update:model-value="setTemplate(name, $event)"
      />
    </div>
    <ElFormItem v-if="approvers.length || model?.params" :label="t.params">
      <EntriesInput :model-value="model?.params" :label="t.params" @update:model-value="model = { ...model, params: $event }" />
      <p v-if="paramsHint" class="hint">{{ paramsHint }}</p>
    </ElFormItem>
    <TextField
      v-if="queued"
      :model-value="model?.routing_key"
      :label="t.routingKey"
      @update:model-value="model = { ...model, routing_key: $event }"
    />
    <slot />
  </fieldset>
</template>

<style scoped>
fieldset {
  min-width: 0;
  margin: 0 0 16px;
  padding: 8px 16px 0;
  border: 1px solid var(--line);
  border-radius: 8px;
}
legend {
  padding: 0 6px;
  font-weight: 600;
}
.hint {
  margin: 0 0 8px;
}
</style>
