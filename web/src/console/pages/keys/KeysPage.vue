<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { shallowRef } from 'vue'
import type { Schemas } from '@/api'
import ListView from '../../components/ListView.vue'
import PageHeader from '../../components/PageHeader.vue'
import SecretOnce from '../../components/SecretOnce.vue'
import TimeText from '../../components/TimeText.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import type { Column } from '../../lib/columns'
import { useAction, useList } from '../../lib/data'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import KeyDialog from './KeyDialog.vue'
import RotateDialog from './RotateDialog.vue'
import { scopeName } from './scopes'

type Key = Schemas['Key']

const t = texts(
  {
    hint: 'Applications call notifyhub with these. A change takes effect at once.',
    create: 'New key',
    application: 'Application',
    key: 'Key',
    scopes: 'Permissions',
    rate: 'Per second',
    unlimited: 'Unlimited',
    created: 'Created',
    ends: 'Ends',
    rotate: 'Rotate',
    revoke: 'Revoke',
    revoked: 'Key revoked',
    question: (key: Key) => `Revoke the key ${key.prefix}… of ${key.application}? It stops working at once, and for good.`,
    made: (key: Key) => `The new key of ${key.application}`,
    use: 'The application sends it in the header “Authorization: Bearer <key>”.',
    states: { active: 'Active', ending: 'Being replaced', expired: 'Expired', revoked: 'Revoked' },
    empty: { title: 'No API keys yet', hint: 'Make one for each application that sends notifications.' },
  },
  {
    hint: '应用使用密钥调用 notifyhub，修改后立即生效。',
    create: '新建密钥',
    application: '应用',
    key: '密钥',
    scopes: '权限',
    rate: '每秒上限',
    unlimited: '不限',
    created: '创建时间',
    ends: '失效时间',
    rotate: '轮换',
    revoke: '吊销',
    revoked: '密钥已吊销',
    question: (key) => `吊销 ${key.application} 的密钥 ${key.prefix}…？吊销后立即失效，且无法恢复。`,
    made: (key) => `${key.application} 的新密钥`,
    use: '应用调用时放在请求头“Authorization: Bearer <密钥>”中。',
    states: { active: '有效', ending: '轮换中', expired: '已过期', revoked: '已吊销' },
    empty: { title: '还没有 API 密钥', hint: '请为每个发送通知的应用创建一个密钥。' },
  },
)

const tones = { active: 'good', ending: 'warn', expired: 'quiet', revoked: 'quiet' } as const

function state(key: Key): keyof typeof tones {
  if (key.revoked_at) return 'revoked'
  if (!key.expires_at) return 'active'
  return Date.parse(key.expires_at) > Date.now() ? 'ending' : 'expired'
}

const columns: Column<Key>[] = [
  { key: 'application', label: t.application, value: (key) => key.application },
  { key: 'prefix', label: t.key, kind: 'id', value: (key) => key.prefix + '…' },
  { key: 'state', label: words.status, value: (key) => t.states[state(key)] },
  { key: 'scopes', label: t.scopes, kind: 'wide', value: (key) => key.scopes.map(scopeName).join(texts(', ', '、')) },
  { key: 'rate', label: t.rate, value: (key) => key.rate_per_second || t.unlimited },
  { key: 'created', label: t.created, time: (key) => key.created_at },
  { key: 'ends', label: t.ends, time: (key) => key.revoked_at ?? key.expires_at, exportOnly: true },
  { key: 'actions', label: words.actions, kind: 'actions' },
]

const keys = useList(
  () => ['keys'],
  (query) => api.GET('/v1/api-keys', { params: { query } }),
)
const open = shallowRef<{ dialog: 'create' } | { dialog: 'edit' | 'rotate' | 'made'; key: Key }>()
const show = (key: Key) => (open.value = { dialog: 'made', key })
const close = () => (open.value = undefined)
const revoke = useAction((key: Key) => api.DELETE('/v1/api-keys/{id}', { params: { path: { id: key.id } } }), {
  confirm: (key) => ({ question: t.question(key), button: t.revoke }),
  done: t.revoked,
})
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.keys" :hint="t.hint">
      <ElButton type="primary" :icon="Plus" @click="open = { dialog: 'create' }">{{ t.create }}</ElButton>
    </PageHeader>
    <ListView
      :list="keys"
      :columns="columns"
      :row-key="(key) => key.id"
      :label="pageNames.keys"
      :empty="t.empty"
      export-as="keys"
    >
      <template #cell-state="{ row }">
        <ToneTag :tone="tones[state(row)]">{{ t.states[state(row)] }}</ToneTag>
        <p v-if="state(row) === 'ending'" class="hint">{{ t.ends }} <TimeText :time="row.expires_at" ago /></p>
      </template>
      <template #cell-actions="{ row }">
        <template v-if="state(row) === 'active' || state(row) === 'ending'">
          <ElButton link type="primary" @click="open = { dialog: 'edit', key: row }">{{ words.edit }}</ElButton>
          <ElButton link type="primary" @click="open = { dialog: 'rotate', key: row }">{{ t.rotate }}</ElButton>
          <ElButton link type="danger" @click="revoke.run(row)">{{ t.revoke }}</ElButton>
        </template>
        <span v-else class="muted">–</span>
      </template>
    </ListView>
    <KeyDialog v-if="open?.dialog === 'create'" @made="show" @close="close" />
    <KeyDialog v-else-if="open?.dialog === 'edit'" :existing="open.key" @close="close" />
    <RotateDialog v-else-if="open?.dialog === 'rotate'" :old="open.key" @made="show" @close="close" />
    <SecretOnce v-else-if="open" :title="t.made(open.key)" :secret="open.key.key ?? ''" :hint="t.use" @close="close" />
  </div>
</template>
