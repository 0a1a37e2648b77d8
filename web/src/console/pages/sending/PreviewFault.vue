<!-- Why there is no preview. While a form is being filled in that is advice, not an alarm. -->
<script setup lang="ts">
import { computed } from 'vue'
import { ApiError } from '@/api'
import { explainError } from '../../lib/errors'
import { channelNames, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'

const props = defineProps<{ error: unknown }>()

const t = texts(
  {
    variable: (name: string) => `The variable ${name} has no value. Fill it in.`,
    ofRecipient: (name: string) => `This recipient has no ${name} in the directory.`,
    approved: (channel: string) => `${channel} needs an approved template. Enter it under Channels.`,
    provider: (channel: string) => `Choose a provider for ${channel}.`,
    nobody: 'A channel has nobody to send to. Add stations or recipients.',
  },
  {
    variable: (name) => `变量 ${name} 没有值，请填写。`,
    ofRecipient: (name) => `该接收人的资料中缺少 ${name}。`,
    approved: (channel) => `${channel}需要已审核的模板，请在“发送渠道”中填写。`,
    provider: (channel) => `请为${channel}选择服务商。`,
    nobody: '有渠道没有发送对象，请添加服务站或接收人。',
  },
)

function advise({ code, field }: ApiError): string | undefined {
  const [root, ...rest] = field.split('.')
  if (code === 'empty_audience') return t.nobody
  if (code === 'missing_variable') return root === 'data' ? t.variable(rest.join('.')) : t.ofRecipient(field)
  if (code !== 'required' || root !== 'options') return undefined
  const channel = channelNames[rest[0] as Channel]
  return rest[1] === 'templates' ? t.approved(channel) : rest[1] === 'provider' ? t.provider(channel) : undefined
}

const explained = computed(() => {
  const sentence = props.error instanceof ApiError ? advise(props.error) : undefined
  return sentence ? { sentence } : explainError(props.error)
})
</script>

<template>
  <div class="note warn" role="status">
    {{ explained.sentence }}
    <small v-if="explained.detail" lang="en">{{ explained.detail }}</small>
  </div>
</template>

<style scoped>
small {
  display: block;
}
</style>
