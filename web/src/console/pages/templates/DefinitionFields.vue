<!-- Edits a definition in place, one language and one channel at a time. -->
<script setup lang="ts">
import { ElFormItem } from 'element-plus'
import { computed } from 'vue'
import FoldedSection from '../../components/FoldedSection.vue'
import JsonInput from '../../components/JsonInput.vue'
import TextField from '../../components/TextField.vue'
import { channelNames, channels, words, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import ProviderFields from '../sending/ProviderFields.vue'
import { languageName, templateWords, without, type Override, type Template, type Variant } from './definition'
import VariantTabs from './VariantTabs.vue'
import WordingFields from './WordingFields.vue'

defineProps<{ readonly?: boolean }>()
const definition = defineModel<Template>({ required: true })
const language = defineModel<string>('language', { required: true })
const channel = defineModel<string>('channel', { required: true })

const t = texts(
  {
    default: 'Default',
    allChannels: 'All',
    addLanguage: 'Add a language',
    addChannel: 'Add a channel',
    help: 'Write {{ order_no }} for a variable, and {{ recipient.name }} for the reader. Conditions, loops and filters are Liquid’s.',
    languageWins: 'What is set for a language wins over what the default sets for a channel.',
    order: 'Order of parameters',
    orderHint: 'Their names with commas between, for a provider that takes them by position. As written, if empty.',
    options: 'Channel options',
  },
  {
    default: '默认',
    allChannels: '通用',
    addLanguage: '添加语言',
    addChannel: '添加渠道',
    help: '用 {{ order_no }} 插入变量，用 {{ recipient.name }} 插入接收人名称；条件、循环和过滤器采用 Liquid 语法。',
    languageWins: '为某种语言设置的内容，优先于默认语言下为渠道单独设置的内容。',
    order: '参数顺序',
    orderHint: '供按位置传参的服务商使用，参数名之间用逗号分隔；留空则按上面的顺序。',
    options: '渠道选项',
  },
)

const commonLanguages = ['en', 'zh-CN', 'zh-Hant', 'ja', 'ko', 'es', 'fr', 'de', 'ru', 'ar']

const variant = computed<Variant>(() => definition.value.locales?.[language.value] ?? definition.value)
const override = computed(() => variant.value.channels?.[channel.value])
const level = computed<Override>(() => override.value ?? variant.value)
const outside = computed(() => channels.filter((c) => c !== 'inbox').find((c) => override.value && c === channel.value))

// Empty names stay, or a comma would vanish as it is typed. The server refuses one that is left.
const order = computed({
  get: () => level.value.param_order?.join(','),
  set: (names) => (level.value.param_order = names?.split(/[,，]/).map((name) => name.trim())),
})
</script>

<template>
  <VariantTabs
    v-model="language"
    :label="templateWords.language"
    :base="t.default"
    :add-label="t.addLanguage"
    :present="Object.keys(definition.locales ?? {})"
    :offered="commonLanguages"
    :name-of="languageName"
    :readonly="readonly"
    open
    @update:model-value="channel = ''"
    @add="definition.locales = { ...definition.locales, [$event]: {} }"
    @remove="definition.locales = without(definition.locales, $event)"
  />
  <VariantTabs
    v-model="channel"
    :label="words.channel"
    :base="t.allChannels"
    :add-label="t.addChannel"
    :present="Object.keys(variant.channels ?? {})"
    :offered="channels"
    :name-of="(name) => channelNames[name as Channel] ?? name"
    :readonly="readonly"
    @add="variant.channels = { ...variant.channels, [$event]: {} }"
    @remove="variant.channels = without(variant.channels, $event)"
  />
  <p class="hint help">{{ language ? t.languageWins : t.help }}</p>
  <div :key="`${language}/${channel}`">
    <WordingFields :model-value="level" :overrides="level !== definition" :readonly="readonly" />

    <ProviderFields
      v-if="outside"
      :channel="outside"
      :disabled="readonly"
      :model-value="level"
      @update:model-value="Object.assign(level, $event)"
    >
      <template v-if="outside === 'sms' && (level.params || level.param_order)" #default>
        <TextField v-model="order" :label="t.order" :hint="t.orderHint" />
      </template>
    </ProviderFields>

    <FoldedSection :title="t.options">
      <ElFormItem label="JSON">
        <JsonInput v-model="level.options" :disabled="readonly" placeholder='{"mq": {"routing_key": "order.closed"}}' />
      </ElFormItem>
    </FoldedSection>
  </div>
</template>

<style scoped>
.help {
  margin: 0 0 16px;
}
</style>
