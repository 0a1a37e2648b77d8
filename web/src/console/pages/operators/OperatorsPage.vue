<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import SecretOnce from '../../components/SecretOnce.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api, session } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useAction, useList } from '../../lib/data'
import { roleNames, words } from '../../lib/names'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import OperatorDialog from './OperatorDialog.vue'

type Operator = Schemas['Operator']

const t = texts(
  {
    hint: 'The people who sign in to this console. A change takes effect at once, also for someone who is signed in.',
    create: 'New operator',
    name: 'Name',
    role: 'Role',
    signedIn: 'Last sign-in',
    created: 'Created',
    active: 'Active',
    disabled: 'Disabled',
    own: 'You. Only another admin can change your account.',
    activity: 'What they have done',
    changeRole: 'Change role',
    enable: 'Enable',
    disable: 'Disable',
    reset: 'Reset password',
    askDisable: (name: string) => `Disable ${name}? They are signed out at once, and cannot sign in until you enable them.`,
    askReset: (name: string) => `Make a new password for ${name}? The present one stops working, and they are signed out.`,
    askDelete: (name: string) => `Delete the account ${name}? The audit log keeps what they have done.`,
    password: (name: string) => `The password of ${name}`,
    handOver: 'Hand it over in private. They can change it from the account menu.',
    empty: { title: 'No operators yet' },
  },
  {
    hint: '可登录本控制台的人员。修改立即生效，对已登录的账号同样有效。',
    create: '新建账号',
    name: '用户名',
    role: '角色',
    signedIn: '最近登录',
    created: '创建时间',
    active: '正常',
    disabled: '已停用',
    own: '当前账号，只能由其他管理员修改。',
    activity: '查看操作记录',
    changeRole: '修改角色',
    enable: '启用',
    disable: '停用',
    reset: '重置密码',
    askDisable: (name) => `停用 ${name}？该账号将立即退出登录，重新启用前无法登录。`,
    askReset: (name) => `为 ${name} 生成新密码？原密码将失效，该账号将退出登录。`,
    askDelete: (name) => `删除账号 ${name}？其操作记录仍保留在审计日志中。`,
    password: (name) => `${name} 的密码`,
    handOver: '请私下交给本人，登录后可在账号菜单中修改。',
    empty: { title: '还没有控制台账号' },
  },
)

const state = (operator: Operator) => (operator.disabled ? t.disabled : t.active)
const columns: Column<Operator>[] = [
  { key: 'name', label: t.name, value: (operator) => operator.name },
  { key: 'role', label: t.role, value: (operator) => roleNames[operator.role] },
  { key: 'state', label: words.status, value: state },
  { key: 'signedIn', label: t.signedIn, time: (operator) => operator.signed_in_at },
  { key: 'created', label: t.created, time: (operator) => operator.created_at, exportOnly: true },
  { key: 'actions', label: words.actions, kind: 'actions' },
]

const operators = useList(
  () => ['operators'],
  (query) => api.GET('/v1/operators', { params: { query } }),
)
const editing = shallowRef<{ existing?: Operator }>()
const answered = shallowRef<Operator>()

function saved(operator: Operator) {
  editing.value = undefined
  answered.value = operator
}

const at = (name: string) => ({ params: { path: { name } } })
const setDisabled = (disabled: boolean) => (name: string) =>
  api.PATCH('/v1/operators/{name}', { ...at(name), body: { disabled } })
const enable = useAction(setDisabled(false), { done: words.saved })
const disable = useAction(setDisabled(true), {
  confirm: (name) => ({ question: t.askDisable(name), button: t.disable }),
  done: words.saved,
})
const reset = useAction((name: string) => api.POST('/v1/operators/{name}/password', { ...at(name), body: {} }), {
  confirm: (name) => ({ question: t.askReset(name), button: t.reset }),
  then: saved,
})
const remove = useAction((name: string) => api.DELETE('/v1/operators/{name}', at(name)), {
  confirm: (name) => ({ question: t.askDelete(name), button: words.delete }),
  done: words.deleted,
})
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.operators" :hint="t.hint">
      <ElButton type="primary" :icon="Plus" @click="editing = {}">{{ t.create }}</ElButton>
    </PageHeader>
    <ListView
      :list="operators"
      :columns="columns"
      :row-key="(operator) => operator.name"
      :label="pageNames.operators"
      :empty="t.empty"
      export-as="operators"
    >
      <template #cell-name="{ row }">
        <RouterLink :to="{ path: '/audit', query: { by: row.name } }" :title="t.activity">{{ row.name }}</RouterLink>
      </template>
      <template #cell-state="{ row }">
        <ToneTag :tone="row.disabled ? 'quiet' : 'good'">{{ state(row) }}</ToneTag>
      </template>
      <template #cell-actions="{ row: { name, disabled }, row }">
        <span v-if="name === session?.name" class="muted">{{ t.own }}</span>
        <div v-else class="row">
          <ElButton link type="primary" @click="editing = { existing: row }">{{ t.changeRole }}</ElButton>
          <ElButton link type="primary" @click="reset.run(name)">{{ t.reset }}</ElButton>
          <ElButton link type="primary" @click="(disabled ? enable : disable).run(name)">
            {{ disabled ? t.enable : t.disable }}
          </ElButton>
          <ElButton link type="danger" @click="remove.run(name)">{{ words.delete }}</ElButton>
        </div>
      </template>
    </ListView>
    <OperatorDialog v-if="editing" :existing="editing.existing" @saved="saved" @close="editing = undefined" />
    <SecretOnce
      v-if="answered?.password"
      :title="t.password(answered.name)"
      :secret="answered.password"
      :hint="t.handOver"
      @close="answered = undefined"
    />
  </div>
</template>
