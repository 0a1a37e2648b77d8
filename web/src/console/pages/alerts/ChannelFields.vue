<!-- Which provider carries a route's alerts on one channel, and with which template. Other options stay as they are. -->
<script setup lang="ts">
import { ElFormItem } from 'element-plus'
import { computed } from 'vue'
import type { Schemas } from '@/api'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { channelNames, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import EntriesInput from '../providers/EntriesInput.vue'
import { takesTemplates, useProviders } from '../providers/providers'

type Options = Pick<Schemas['MQOptions'], 'provider' | 'templates' | 'params' | 'routing_key'>

const props = defineProps<{ channel: Channel }>()
const options = defineModel<Options>({ required: true })
const channel = channelNames[props.channel]

const t = texts(
  {
    provider: `Provider for ${channel}`,
    automatic: 'The channel’s only provider or group',
    group: (name: string) => `The group ${name}`,
    none: 'This channel has no provider yet.',
    template: (name: string) => `Approved template at ${name}`,
    params: `Template values for ${channel}`,
    paramsHint: '{{kind}}, {{subject}}, {{severity}} and {{state}} are filled in.',
    routingKey: 'Routing key',
  },
  {
    provider: `${channel}服务商`,
    automatic: '该渠道唯一的服务商或分组',
    group: (name) => `${name} 组`,
    none: '该渠道还没有服务商。',
    template: (name) => `${name} 的已审核模板`,
    params: `${channel}模板参数`,
    paramsHint: '可使用 {{kind}}、{{subject}}、{{severity}} 和 {{state}}。',
    routingKey: '路由键',
  },
)

const all = useProviders()
const providers = computed(() => all.data?.items.filter((p) => p.channel === props.channel && !p.status_of) ?? [])
const names = computed<Record<string, string>>(() => ({
  '': t.automatic,
  ...Object.fromEntries(providers.value.flatMap(({ group }) => (group ? [[group, t.group(group)]] : []))),
  ...Object.fromEntries(providers.value.map(({ name }) => [name, name])),
}))
// A delivery fails over within the group even where one member is named.
const templated = computed(() => {
  const { provider: chosen } = options.value
  const group = providers.value.find(({ name }) => name === chosen)?.group ?? chosen
  return providers.value.filter((p) => takesTemplates(p.type) && (!chosen || p.name === chosen || p.group === group))
})

const change = (changed: Options) => (options.value = { ...options.value, ...changed })

function setTemplate(provider: string, template?: string) {
  const others = Object.entries(options.value.templates ?? {}).filter(([name]) => name !== provider)
  change({ templates: Object.fromEntries(template ? [...others, [provider, template]] : others) })
}
</script>

<template>
  <SelectField
    :model-value="options.provider"
    :label="t.provider"
    :names="names"
    default=""
    :hint="all.ready && providers.length === 0 ? t.none : undefined"
    @update:model-value="change({ provider: $event })"
  />
  <TextField
    v-if="props.channel === 'mq'"
    :model-value="options.routing_key"
    :label="t.routingKey"
    @update:model-value="change({ routing_key: $event })"
  />
  <div class="fields">
    <TextField
      v-for="{ name } in templated"
      :key="name"
      :model-value="options.templates?.[name]"
      :label="t.template(name)"
      @update:model-value="setTemplate(name, $event)"
    />
  </div>
  <ElFormItem v-if="templated.length" :label="t.params">
    <EntriesInput :model-value="options.params" :label="t.params" @update:model-value="change({ params: $event })" />
    <p class="hint">{{ t.paramsHint }}</p>
  </ElFormItem>
</template>
