<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup, ElFormItem, ElInput, ElInputNumber, ElInputTag } from 'element-plus'
import { reactive } from 'vue'
import type { Schemas } from '@/api'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { queueScope, scopes } from './scopes'

const props = defineProps<{ existing?: Schemas['Key'] }>()
const emit = defineEmits<{ close: []; made: [key: Schemas['Key']] }>()

const t = texts(
  {
    create: 'New API key',
    edit: (prefix: string) => `Edit the key ${prefix}…`,
    submit: 'Create key',
    application: 'Application',
    applicationHint: 'The system that will use the key, such as orders. Keys of one application share its notifications.',
    allowed: 'What it may do',
    queues: 'Routing keys',
    queuesHint: 'Only for sending to a queue. Press Enter after each. A * at the end stands for anything, as in order.*',
    rate: 'Notifications a second',
    unlimited: 'Unlimited',
  },
  {
    create: '新建 API 密钥',
    edit: (prefix) => `编辑密钥 ${prefix}…`,
    submit: '创建密钥',
    application: '应用',
    applicationHint: '使用该密钥的系统，例如 orders。同一应用的密钥共享其通知。',
    allowed: '权限',
    queues: '允许的路由键',
    queuesHint: '仅发送到消息队列时需要。每输入一个按回车；末尾的 * 匹配任意内容，例如 order.*',
    rate: '每秒通知数上限',
    unlimited: '不限',
  },
)

const held = props.existing?.scopes ?? ['send']
const namesQueue = (scope: string) => scope.startsWith(queueScope) && scope !== queueScope
const form = reactive({
  application: '',
  scopes: held.filter((scope) => !namesQueue(scope)),
  queues: held.filter(namesQueue).map((scope) => scope.slice(queueScope.length)) as string[] | undefined,
  rate: props.existing?.rate_per_second || undefined,
})

function send() {
  const body = {
    scopes: [...form.scopes, ...(form.queues ?? []).map((key) => queueScope + key)],
    rate_per_second: form.rate ?? 0,
  }
  return props.existing
    ? api.PATCH('/v1/api-keys/{id}', { params: { path: { id: props.existing.id } }, body })
    : api.POST('/v1/api-keys', { body: { ...body, application: form.application.trim() } })
}

const save = useAction(send, {
  inline: true,
  done: props.existing && words.saved,
  then: (key) => (props.existing ? emit('close') : emit('made', key)),
})
</script>

<template>
  <FormDialog
    :title="existing ? t.edit(existing.prefix) : t.create"
    :action="save"
    :submit-label="existing ? undefined : t.submit"
    :disabled="form.scopes.length === 0"
    wide
    @submit="save.run()"
    @close="emit('close')"
  >
    <ElFormItem v-if="!existing" :label="t.application">
      <ElInput v-model="form.application" required autocapitalize="off" />
      <p class="hint">{{ t.applicationHint }}</p>
    </ElFormItem>
    <ElFormItem :label="t.allowed">
      <ElCheckboxGroup v-model="form.scopes" class="choices">
        <ElCheckbox v-for="(scope, key) in scopes" :key="key" :value="key">
          {{ scope.name }} <small>{{ scope.covers }}</small>
        </ElCheckbox>
      </ElCheckboxGroup>
    </ElFormItem>
    <div class="fields">
      <ElFormItem :label="t.queues">
        <ElInputTag v-model="form.queues" />
        <p class="hint">{{ t.queuesHint }}</p>
      </ElFormItem>
      <ElFormItem :label="t.rate">
        <ElInputNumber v-model="form.rate" :min="0" :precision="0" :controls="false" align="left" :placeholder="t.unlimited" />
      </ElFormItem>
    </div>
  </FormDialog>
</template>
