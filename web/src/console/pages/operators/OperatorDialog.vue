<script setup lang="ts">
import { ElFormItem, ElInput, ElRadio, ElRadioGroup } from 'element-plus'
import { reactive } from 'vue'
import type { Schemas } from '@/api'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { roleNames, words } from '../../lib/names'
import { roles } from '../../lib/session'
import { texts } from '../../lib/text'

const props = defineProps<{ existing?: Schemas['Operator'] }>()
const emit = defineEmits<{ saved: [operator: Schemas['Operator']]; close: [] }>()

const t = texts(
  {
    create: 'New operator',
    change: (name: string) => `The role of ${name}`,
    submit: 'Create account',
    name: 'Name',
    nameHint: 'They sign in with it, and the audit log records it. A password is made up for them.',
    role: 'Role',
    viewer: 'Sees deliveries, failures and settings, with phone numbers masked. Changes nothing.',
    operator: 'Also replays, sends and recalls; edits templates, schedules, rules and recipients; pauses and tests providers.',
    admin: 'Also manages providers, API keys, operators and the settings of alerts.',
  },
  {
    create: '新建控制台账号',
    change: (name) => `修改 ${name} 的角色`,
    submit: '创建账号',
    name: '用户名',
    nameHint: '用于登录，并记录在审计日志中。密码由系统自动生成。',
    role: '角色',
    viewer: '可查看发送记录、失败原因和配置，手机号脱敏显示，不能做任何修改。',
    operator: '还可重发、发送和撤回，修改模板、定时任务、规则和接收人，暂停和测试服务商。',
    admin: '还可管理服务商、API 密钥、控制台账号和告警设置。',
  },
)

const body = reactive({ name: '', role: props.existing?.role ?? 'viewer' })
const save = useAction(
  () =>
    props.existing
      ? api.PATCH('/v1/operators/{name}', { params: { path: { name: props.existing.name } }, body: { role: body.role } })
      : api.POST('/v1/operators', { body }),
  { inline: true, done: props.existing && words.saved, then: (operator) => emit('saved', operator) },
)
</script>

<template>
  <FormDialog
    :title="existing ? t.change(existing.name) : t.create"
    :action="save"
    :submit-label="existing ? undefined : t.submit"
    @submit="save.run()"
    @close="emit('close')"
  >
    <ElFormItem v-if="!existing" :label="t.name">
      <ElInput v-model="body.name" required autocapitalize="off" />
      <p class="hint">{{ t.nameHint }}</p>
    </ElFormItem>
    <ElFormItem :label="t.role">
      <ElRadioGroup v-model="body.role" class="choices">
        <ElRadio v-for="role in roles" :key="role" :value="role">
          {{ roleNames[role] }} <small>{{ t[role] }}</small>
        </ElRadio>
      </ElRadioGroup>
    </ElFormItem>
  </FormDialog>
</template>
