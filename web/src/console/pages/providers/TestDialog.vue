<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { reactive, shallowRef } from 'vue'
import type { Schemas } from '@/api'
import EntriesInput from '../../components/EntriesInput.vue'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatDuration } from '../../lib/format'
import { texts } from '../../lib/text'
import CauseText from './CauseText.vue'
import { at, onlyTemplates, takesTemplates, type Provider } from './providers'

const props = defineProps<{ provider: Provider }>()
const emit = defineEmits<{ close: [] }>()
const { name, type, channel, addressing, settings } = props.provider

const t = texts(
  {
    title: `Test ${name}`,
    about: 'This sends one real message, even if the provider is paused. It is not retried, and makes no delivery record.',
    addresses: { phone: 'Phone number', email: 'E-mail address', account: 'Account or alias', binding: 'User ID or OpenID' },
    template: 'Approved template',
    templateHint: 'Its code or ID at the provider.',
    params: 'Template values',
    routingKey: 'Routing key',
    subject: 'Title',
    body: 'Text',
    send: 'Send test',
    accepted: 'The provider accepted it',
    doubtful: 'No clear answer: it may have been sent',
    refused: 'It was not sent',
    requestID: 'Request ID',
    reference: 'Message ID',
  },
  {
    title: `测试 ${name}`,
    about: '将真实发送一条消息，服务商暂停时也会发送。不会重试，也不产生发送记录。',
    addresses: { phone: '手机号', email: '邮箱', account: '账号或别名', binding: '成员 ID 或 OpenID' },
    template: '已审核的模板',
    templateHint: '模板在服务商处的编号或 ID。',
    params: '模板参数',
    routingKey: '路由键',
    subject: '标题',
    body: '内容',
    send: '发送测试',
    accepted: '服务商已受理',
    doubtful: '未得到明确答复，消息可能已发出',
    refused: '未能发出',
    requestID: '请求 ID',
    reference: '消息 ID',
  },
)

const addressLabel = addressing === 'none' || addressing === 'broadcast' ? undefined : t.addresses[addressing]

const form = reactive({ address: '', title: '', body: 'notifyhub 测试 test', template: '', routingKey: '' })
const params = shallowRef<Record<string, unknown>>()
const answer = shallowRef<Schemas['TestResult']>()

function send() {
  answer.value = undefined
  const choice = {
    templates: form.template ? { [name]: form.template.trim() } : undefined,
    params: params.value,
    routing_key: form.routingKey || undefined,
  }
  const body = { address: form.address.trim(), title: form.title, body: form.body, options: channel && { [channel]: choice } }
  return api.POST('/v1/providers/{name}/test', { ...at(name), body })
}

const test = useAction(send, { inline: true, then: (result) => (answer.value = result) })
</script>

<template>
  <FormDialog :title="t.title" :action="test" :submit-label="t.send" @submit="test.run()" @close="emit('close')">
    <p class="muted about">{{ t.about }}</p>
    <ElFormItem v-if="addressLabel" :label="addressLabel">
      <ElInput v-model="form.address" required autocapitalize="off" />
    </ElFormItem>
    <ElFormItem v-if="channel === 'mq'" :label="t.routingKey">
      <ElInput v-model="form.routingKey" :placeholder="String(settings?.routing_key ?? '')" autocapitalize="off" />
    </ElFormItem>
    <template v-if="takesTemplates(type)">
      <ElFormItem :label="t.template">
        <ElInput v-model="form.template" :required="onlyTemplates(type)" autocapitalize="off" />
        <p class="hint">{{ t.templateHint }}</p>
      </ElFormItem>
      <ElFormItem :label="t.params"><EntriesInput v-model="params" :label="t.params" /></ElFormItem>
    </template>
    <template v-if="!onlyTemplates(type)">
      <ElFormItem :label="t.subject"><ElInput v-model="form.title" /></ElFormItem>
      <ElFormItem :label="t.body"><ElInput v-model="form.body" type="textarea" /></ElFormItem>
    </template>
    <div role="status">
      <div v-if="answer" class="note answer" :class="answer.accepted ? 'good' : 'bad'">
        <h3 class="toned">
          {{ answer.accepted ? t.accepted : answer.outcome === 'doubtful' ? t.doubtful : t.refused }} ·
          {{ formatDuration(answer.duration_ms) }}
        </h3>
        <CauseText :explanation="answer.explanation" :code="answer.code" :message="answer.message" />
        <p v-if="answer.request_id" class="muted">{{ t.requestID }} {{ answer.request_id }}</p>
        <p v-if="answer.reference" class="muted">{{ t.reference }} {{ answer.reference }}</p>
      </div>
    </div>
  </FormDialog>
</template>

<style scoped>
.about {
  margin-bottom: 16px;
}
.answer {
  display: grid;
  gap: 4px;
}
</style>
