<!-- Cancels a notification that has not gone out, or recalls one that has. -->
<script setup lang="ts">
import { ElButton, ElMessage } from 'element-plus'
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatNumber } from '../../lib/format'
import { texts } from '../../lib/text'

const props = defineProps<{ notification: Schemas['Notification']; title: string; large?: boolean }>()
const emit = defineEmits<{ recalled: [recall: Schemas['Recall']] }>()

const t = texts(
  {
    cancel: 'Cancel',
    stop: 'Cancel sending',
    cancelIt: (title: string) => `Stop “${title}”? What has already gone out stays.`,
    canceled: (stopped: number, gone: number) => `${formatNumber(stopped)} stopped; ${formatNumber(gone)} had gone out`,
    recall: 'Recall',
    recallIt: (title: string) => `Stop “${title}” and take it out of every inbox? SMS, push and e-mail cannot be taken back.`,
    recalled: (read: number) => `Recalled; ${formatNumber(read)} had read it`,
  },
  {
    cancel: '取消发送',
    stop: '取消发送',
    cancelIt: (title) => `停止发送“${title}”？已发出的部分不受影响。`,
    canceled: (stopped, gone) => `已停止 ${formatNumber(stopped)} 条，${formatNumber(gone)} 条已发出`,
    recall: '撤回',
    recallIt: (title) => `停止发送“${title}”并从所有收件箱中撤回？短信、推送和邮件无法撤回。`,
    recalled: (read) => `已撤回，撤回前有 ${formatNumber(read)} 人已读`,
  },
)

const params = computed(() => ({ path: { id: props.notification.id } }))
const open = computed(() => ['scheduled', 'processing'].includes(props.notification.status))
const recallable = computed(() => {
  const { recalled_at, counts, channels } = props.notification
  return !recalled_at && counts.succeeded > 0 && channels.some((channel) => channel === 'inbox' || channel === 'wechat')
})

const cancel = useAction(() => api.POST('/v1/notifications/{id}/cancel', { params: params.value }), {
  confirm: () => ({ question: t.cancelIt(props.title), button: t.stop }),
  then: ({ stopped, gone }) => ElMessage.success(t.canceled(stopped, gone)),
})
const recall = useAction(() => api.POST('/v1/notifications/{id}/recall', { params: params.value }), {
  confirm: () => ({ question: t.recallIt(props.title), button: t.recall }),
  then(answer) {
    ElMessage.success(t.recalled(answer.read))
    emit('recalled', answer)
  },
})
</script>

<template>
  <div class="row">
    <ElButton v-if="open" :link="!large" :plain="large" type="danger" :loading="cancel.busy" @click="cancel.run()">{{
      large ? t.stop : t.cancel
    }}</ElButton>
    <ElButton v-if="recallable" :link="!large" :plain="large" type="danger" :loading="recall.busy" @click="recall.run()">{{
      t.recall
    }}</ElButton>
  </div>
</template>
