<!-- What an operator does to a recipient now and then. -->
<script setup lang="ts">
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import type { Schemas } from '@/api'
import { api } from '../../../lib/api'
import { useAction } from '../../../lib/data'
import { formatNumber } from '../../../lib/format'
import { words } from '../../../lib/names'
import { texts } from '../../../lib/text'
import { recipientEntry } from '../entries'
import { amend } from '../save'
import SectionCard from '../SectionCard.vue'

const props = defineProps<{ id: string; profile?: Schemas['Recipient'] }>()

const t = texts(
  {
    title: 'Manage',
    recount: 'Recount unread',
    recountHint: 'If the number on their bell looks wrong, count their unread messages afresh.',
    right: (count: string) => `${count} unread. The count was right.`,
    corrected: (count: string, previous: string) => `${count} unread. The count was ${previous}, and is now corrected.`,
    deactivate: 'Deactivate',
    deactivateHint: 'Stop all their notifications and lock their inbox, until you reactivate them.',
    deactivateQuestion: (who: string) => `${who} will get nothing, and cannot open the inbox. What is sent meanwhile is skipped.`,
    reactivate: 'Reactivate',
    reactivateHint: 'Let them get notifications and open their inbox again.',
    deleteHint: 'Remove the profile. Their inbox, preferences and history stay.',
    deleteQuestion: (who: string) =>
      `The profile of ${who} will be gone, with its station and addresses. The ID then counts as active, and still gets inbox messages.`,
  },
  {
    title: '管理',
    recount: '重算未读数',
    recountHint: '铃铛上的数字不对时，重新统计未读消息。',
    right: (count) => `未读 ${count} 条，原计数正确。`,
    corrected: (count, previous) => `未读 ${count} 条，原计数为 ${previous}，已更正。`,
    deactivate: '停用',
    deactivateHint: '停发所有通知并锁定收件箱，可随时重新启用。',
    deactivateQuestion: (who) => `停用后，“${who}”收不到任何通知，也无法打开收件箱。期间发出的通知会被跳过。`,
    reactivate: '重新启用',
    reactivateHint: '恢复接收通知和使用收件箱。',
    deleteHint: '删除资料。收件箱、偏好设置和通知记录会保留。',
    deleteQuestion: (who) => `将删除“${who}”的资料，包括所属服务站和联系方式。此后该 ID 视为正常状态，仍能收到站内信。`,
  },
)

const params = { path: { id: props.id } }
const who = () => props.profile?.name || props.id

const counted = ref('')
const recount = useAction(() => api.POST('/v1/recipients/{id}/recount', { params }), {
  then: ({ count, previous }) =>
    (counted.value =
      count === previous ? t.right(formatNumber(count)) : t.corrected(formatNumber(count), formatNumber(previous))),
})

const setActive = (active: boolean) => amend(recipientEntry(props.id), { active })
const reactivate = useAction(() => setActive(true), { done: words.saved })
const deactivate = useAction(() => setActive(false), {
  confirm: () => ({ question: t.deactivateQuestion(who()), button: t.deactivate }),
  done: words.saved,
})
const remove = useAction(() => api.DELETE('/v1/recipients/{id}', { params }), {
  confirm: () => ({ question: t.deleteQuestion(who()), button: words.delete }),
  done: words.deleted,
})
</script>

<template>
  <SectionCard :title="t.title">
    <div v-if="profile?.active !== false" class="task">
      <p role="status" :class="{ muted: !counted }">{{ counted || t.recountHint }}</p>
      <ElButton :loading="recount.busy" @click="recount.run()">{{ t.recount }}</ElButton>
    </div>
    <template v-if="profile">
      <div class="task">
        <p class="muted">{{ profile.active ? t.deactivateHint : t.reactivateHint }}</p>
        <ElButton :loading="deactivate.busy || reactivate.busy" @click="(profile.active ? deactivate : reactivate).run()">
          {{ profile.active ? t.deactivate : t.reactivate }}
        </ElButton>
      </div>
      <div class="task">
        <p class="muted">{{ t.deleteHint }}</p>
        <ElButton type="danger" plain :loading="remove.busy" @click="remove.run()">{{ words.delete }}</ElButton>
      </div>
    </template>
  </SectionCard>
</template>

<style scoped>
.task {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 16px;
}
</style>
