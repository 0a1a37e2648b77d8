<script setup lang="ts">
import { ElButton, ElFormItem } from 'element-plus'
import { computed, ref, shallowRef } from 'vue'
import { RouterLink, useRoute, useRouter } from 'vue-router'
import { ApiError, type Schemas } from '@/api'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import ErrorNote from '../../components/ErrorNote.vue'
import FormDialog from '../../components/FormDialog.vue'
import PageHeader from '../../components/PageHeader.vue'
import TimeField from '../../components/TimeField.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatAgo, formatTime } from '../../lib/format'
import { newIdempotencyKey } from '../../lib/idempotency'
import { copyJSON } from '../../lib/json'
import { useLeaveWarning } from '../../lib/leave'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import AudienceSize from './AudienceSize.vue'
import FormCard from './FormCard.vue'
import FormWithPreview from './FormWithPreview.vue'
import { consoleApplication, type Message } from './message'
import MessageForm from './MessageForm.vue'
import SendPreview from './SendPreview.vue'

const t = texts(
  {
    hint: 'Send a notification to stations or recipients, now or later.',
    when: 'When',
    times: { now: 'Now', later: 'Later' },
    sendAt: 'Send at',
    zone: (zone: string) => `In your time zone, ${zone}.`,
    expires: 'Expires at',
    pinned: 'Pinned until',
    review: 'Review and send',
    confirm: 'Send this notification?',
    send: { now: 'Send now', later: 'Schedule it' },
    atOnce: 'It goes out at once. Inbox items can be recalled; SMS, push and e-mail cannot.',
    at: (time: string, distance: string) => `It goes out at ${time} (${distance}), and can be canceled until then.`,
    passed: 'That time has passed, so it goes out at once.',
    done: 'Notification accepted',
    repeatable: 'It may or may not have been accepted. Trying again is safe: it will not be sent twice.',
    conflict: 'An earlier try did go out, before your last changes.',
    see: 'See what was sent',
    again: 'Send this one as well',
  },
  {
    hint: '向服务站或接收人发送通知，可立即发送或定时发送。',
    when: '发送时间',
    times: { now: '立即发送', later: '定时发送' },
    sendAt: '发送于',
    zone: (zone) => `按你所在的时区（${zone}）。`,
    expires: '过期时间',
    pinned: '置顶至',
    review: '核对并发送',
    confirm: '确认发送这条通知？',
    send: { now: '立即发送', later: '确认定时' },
    atOnce: '将立即发出。站内信可以撤回，短信、推送和邮件无法撤回。',
    at: (time, distance) => `将于 ${time}（${distance}）发出，在此之前可以取消。`,
    passed: '所选时间已过，将立即发出。',
    done: '通知已提交',
    repeatable: '无法确定是否已提交。可放心重试，不会重复发送。',
    conflict: '修改之前的那次提交其实已经发出。',
    see: '查看已发送的通知',
    again: '仍要再发这一条',
  },
)

const { query } = useRoute()
const router = useRouter()
const asked = (name: string) => [query[name]].flat().filter((value): value is string => !!value)

const message = ref<Message>({
  to: { recipients: asked('recipient'), stations: asked('station') },
  template: asked('template')[0],
})
const when = ref<'now' | 'later'>('now')
const sendAt = ref<string>()
const request = computed(() => ({ ...message.value, send_at: when.value === 'later' ? sendAt.value : undefined }))

let untouched = JSON.stringify(message.value)
useLeaveWarning(() => JSON.stringify(message.value) !== untouched)

// The size that is confirmed is asked for anew, of exactly what will be sent.
const reviewed = shallowRef<{ body: Message; preview: Schemas['SendPreview'] }>()
const review = useAction((body: Message) => api.POST('/v1/notifications/preview', { body }), {
  inline: true,
  then(preview, body) {
    send.error = null
    reviewed.value = { body, preview }
  },
})

// One key for every try. An edit keeps it, so that the server can tell if a try that seemed lost was not.
let key = newIdempotencyKey()
const send = useAction(
  (body: Message) => api.POST('/v1/notifications', { params: { header: { 'Idempotency-Key': key } }, body }),
  {
    inline: true,
    done: t.done,
    then({ id }) {
      untouched = JSON.stringify(message.value)
      return router.push(`/notifications/${id}`)
    },
  },
)
const refusal = computed(() => (send.error instanceof ApiError ? send.error : undefined))
const conflict = computed(() => refusal.value?.code === 'idempotency_conflict')

function confirm(body: Message) {
  if (conflict.value) key = newIdempotencyKey()
  return send.run(body)
}

function timing({ send_at }: Message): string {
  if (!send_at) return t.atOnce
  return Date.parse(send_at) > Date.now() ? t.at(formatTime(send_at), formatAgo(send_at, Date.now())) : t.passed
}
</script>

<template>
  <PageHeader :title="pageNames.compose" :hint="t.hint" />
  <FormWithPreview @submit="review.run(copyJSON(request))">
    <MessageForm v-model="message">
      <template #rare>
        <TimeField v-model="message.expires_at" :label="t.expires" />
        <TimeField v-model="message.pinned_until" :label="t.pinned" />
      </template>
    </MessageForm>
    <FormCard :title="t.when">
      <ElFormItem><ChoiceButtons v-model="when" :label="t.when" :names="t.times" /></ElFormItem>
      <TimeField
        v-if="when === 'later'"
        v-model="sendAt"
        :label="t.sendAt"
        :hint="t.zone(Intl.DateTimeFormat().resolvedOptions().timeZone)"
        required
      />
    </FormCard>
    <template #preview><SendPreview :message="request" /></template>
    <template #end>
      <ErrorNote :error="review.error" />
      <div class="row">
        <ElButton type="primary" size="large" native-type="submit" :loading="review.busy">{{ t.review }}</ElButton>
      </div>
    </template>
  </FormWithPreview>

  <FormDialog
    v-if="reviewed"
    :title="t.confirm"
    :action="{ busy: send.busy, error: conflict ? null : send.error }"
    :submit-label="conflict ? t.again : t.send[when]"
    @submit="confirm(reviewed.body)"
    @close="reviewed = undefined"
  >
    <div class="stack summary">
      <AudienceSize :preview="reviewed.preview" :routing="reviewed.body.routing" />
      <p>{{ timing(reviewed.body) }}</p>
      <p v-if="conflict" class="note warn" role="alert">
        {{ t.conflict }}
        <RouterLink :to="{ path: '/notifications', query: { application: consoleApplication } }" target="_blank">{{
          t.see
        }}</RouterLink>
      </p>
      <p v-else-if="refusal && (refusal.status === 0 || refusal.status >= 500)" class="note busy">{{ t.repeatable }}</p>
    </div>
  </FormDialog>
</template>

<style scoped>
.summary {
  margin-bottom: 8px;
}
</style>
