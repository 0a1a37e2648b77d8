<!-- Cancel, recall and reschedule, each offered only while it would change something. -->
<script setup lang="ts">
import { ElButton, ElDialog, ElMessage } from 'element-plus'
import { computed, ref, shallowRef } from 'vue'
import type { Schemas } from '@/api'
import FormDialog from '../../components/FormDialog.vue'
import TimeField from '../../components/TimeField.vue'
import TimeText from '../../components/TimeText.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatNumber, plural } from '../../lib/format'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import type { Notification } from './trace'

const props = defineProps<{ notification: Notification }>()

const t = texts(
  {
    cancel: 'Stop sending',
    cancelAsk: 'What has not gone out is stopped for good, for all recipients. What has gone out stays.',
    stopped: (stopped: number, gone: number) => `${formatNumber(stopped)} stopped; ${formatNumber(gone)} had gone out already.`,
    recall: 'Recall',
    recallAgain: 'Recall again',
    recallAsk:
      'It is taken out of every inbox and out of WeCom, and what has not gone out is stopped. SMS, e-mail and other messages that have gone out cannot be taken back.',
    recalled: 'Recalled',
    read: (n: number) => (n ? `${plural(n, 'recipient')} had read it:` : 'Nobody had read it in their inbox.'),
    others: (n: number) => `and ${formatNumber(n)} more`,
    wecom: (done: number, failed: number) =>
      `WeCom took back ${formatNumber(done)}, and failed to take back ${formatNumber(failed)}.`,
    reschedule: 'Reschedule',
    sendAt: 'Send at',
    sendAtHint: 'In your time zone. A time that has passed sends it now.',
    rescheduled: 'Rescheduled',
  },
  {
    cancel: '停止发送',
    cancelAsk: '所有接收人尚未发出的消息都将停止，且无法恢复；已发出的不受影响。',
    stopped: (stopped, gone) => `已停止 ${formatNumber(stopped)} 条，另有 ${formatNumber(gone)} 条此前已发出。`,
    recall: '撤回',
    recallAgain: '再次撤回',
    recallAsk: '将从所有收件箱和企业微信中撤回，并停止尚未发出的消息。已发出的短信、邮件等无法撤回。',
    recalled: '已撤回',
    read: (n) => (n ? `撤回前已有 ${formatNumber(n)} 人读过：` : '撤回前没有人读过这条站内信。'),
    others: (n) => `以及另外 ${formatNumber(n)} 人`,
    wecom: (done, failed) => `企业微信已撤回 ${formatNumber(done)} 条，${formatNumber(failed)} 条撤回失败。`,
    reschedule: '改期',
    sendAt: '发送时间',
    sendAtHint: '按你所在的时区。如果时间已过，将立即发送。',
    rescheduled: '已改期',
  },
)

const params = { path: { id: props.notification.id } }
const waiting = computed(() => props.notification.counts.pending > 0 && !props.notification.canceled_at)
// Recalling again asks WeCom for those that it failed to take back.
const recallable = computed(() => {
  const { channels, recalled_at, status } = props.notification
  return status !== 'scheduled' && (channels.includes('wechat') || (channels.includes('inbox') && !recalled_at))
})

const cancel = useAction(() => api.POST('/v1/notifications/{id}/cancel', { params }), {
  confirm: () => ({ question: t.cancelAsk, button: t.cancel }),
  then: ({ stopped, gone }) => ElMessage.success(t.stopped(stopped, gone)),
})

const recalled = shallowRef<Schemas['Recall']>()
const recall = useAction(() => api.POST('/v1/notifications/{id}/recall', { params }), {
  confirm: () => ({ question: t.recallAsk, button: t.recall }),
  then: (answer) => (recalled.value = answer),
})

const moving = ref<{ send_at?: string }>()
const reschedule = useAction((send_at: string) => api.POST('/v1/notifications/{id}/reschedule', { params, body: { send_at } }), {
  inline: true,
  done: t.rescheduled,
  then: () => (moving.value = undefined),
})
</script>

<template>
  <ElButton v-if="notification.status === 'scheduled'" @click="moving = { send_at: notification.send_at }">
    {{ t.reschedule }}
  </ElButton>
  <ElButton v-if="waiting" :loading="cancel.busy" @click="cancel.run()">{{ t.cancel }}</ElButton>
  <ElButton v-if="recallable" type="danger" plain :loading="recall.busy" @click="recall.run()">
    {{ notification.recalled_at ? t.recallAgain : t.recall }}
  </ElButton>

  <FormDialog
    v-if="moving"
    :title="t.reschedule"
    :action="reschedule"
    :submit-label="t.reschedule"
    @submit="moving.send_at && reschedule.run(moving.send_at)"
    @close="moving = undefined"
  >
    <TimeField v-model="moving.send_at" :label="t.sendAt" :hint="t.sendAtHint" required />
  </FormDialog>

  <ElDialog
    v-if="recalled"
    model-value
    :title="t.recalled"
    width="min(480px, 100% - 24px)"
    append-to-body
    @close="recalled = undefined"
  >
    <div class="stack">
      <p v-if="recalled.stopped">{{ t.stopped(recalled.stopped, recalled.gone) }}</p>
      <p v-if="recalled.providers">{{ t.wecom(recalled.providers.recalled, recalled.providers.failed) }}</p>
      <p>{{ t.read(recalled.read) }}</p>
      <ul v-if="recalled.read" tabindex="0">
        <li v-for="reader in recalled.readers" :key="reader.target">
          {{ words.recipient }} {{ reader.recipient }} <TimeText class="muted" :time="reader.read_at" />
        </li>
        <li v-if="recalled.read > recalled.readers.length">{{ t.others(recalled.read - recalled.readers.length) }}</li>
      </ul>
    </div>
    <template #footer>
      <ElButton @click="recalled = undefined">{{ words.close }}</ElButton>
    </template>
  </ElDialog>
</template>

<style scoped>
ul {
  max-height: 40vh;
  margin: 0;
  padding: 0;
  overflow-y: auto;
  overflow-wrap: anywhere;
}
li {
  display: flex;
  justify-content: space-between;
  gap: 16px;
}
</style>
