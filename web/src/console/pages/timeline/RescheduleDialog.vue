<script setup lang="ts">
import { ref } from 'vue'
import FormDialog from '../../components/FormDialog.vue'
import TimeField from '../../components/TimeField.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { texts } from '../../lib/text'
import type { Notification } from './trace'

const props = defineProps<{ notification: Notification }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    title: 'Reschedule',
    sendAt: 'Send at',
    hint: 'In your time zone. A time that has passed sends it now.',
    done: 'Rescheduled',
  },
  { title: '改期', sendAt: '发送时间', hint: '按你所在的时区。如果时间已过，将立即发送。', done: '已改期' },
)

const params = { path: { id: props.notification.id } }
const sendAt = ref(props.notification.send_at)
const move = useAction((send_at: string) => api.POST('/v1/notifications/{id}/reschedule', { params, body: { send_at } }), {
  inline: true,
  done: t.done,
  then: () => emit('close'),
})
</script>

<template>
  <FormDialog :title="t.title" :action="move" :submit-label="t.title" @submit="sendAt && move.run(sendAt)" @close="emit('close')">
    <TimeField v-model="sendAt" :label="t.sendAt" :hint="t.hint" required />
  </FormDialog>
</template>
