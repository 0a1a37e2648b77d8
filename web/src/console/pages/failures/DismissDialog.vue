<script setup lang="ts">
import { ElMessage } from 'element-plus'
import { ref } from 'vue'
import type { Schemas } from '@/api'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatNumber, plural } from '../../lib/format'
import { texts } from '../../lib/text'
import type { Selection } from './cause'
import ReasonField from './ReasonField.vue'

const props = defineProps<{ selection: Selection; about: string; count: number; causes?: Schemas['Failure'][] }>()
const emit = defineEmits<{ dismissed: []; close: [] }>()

const t = texts(
  {
    title: (n: number) => `Dismiss ${plural(n, 'failure')}`,
    effect: 'Nothing is sent. They leave this page, and stay under Deliveries with their results.',
    example: 'For example: the offer has ended',
    submit: 'Dismiss',
    done: (n: number) => `${plural(n, 'failure')} dismissed`,
  },
  {
    title: (n) => `忽略 ${formatNumber(n)} 条失败`,
    effect: '不会发送任何消息。这些记录将不再出现在本页，但仍可在“发送记录”中查看。',
    example: '例如：活动已结束',
    submit: '确认忽略',
    done: (n) => `已忽略 ${formatNumber(n)} 条失败`,
  },
)

/** seen keeps a filter from also taking what has failed after the failures on screen. */
function seen(): Selection {
  if (!('filter' in props.selection) || !props.causes) return props.selection
  const latest = Math.max(...props.causes.map((cause) => Date.parse(cause.last_at)))
  return { filter: { ...props.selection.filter, finished_by: new Date(latest).toISOString() } }
}

const reason = ref('')
const dismiss = useAction(() => api.POST('/v1/failures/dismiss', { body: { ...seen(), reason: reason.value.trim() } }), {
  inline: true,
  then({ dismissed }) {
    ElMessage.success(t.done(dismissed))
    emit('dismissed')
    emit('close')
  },
})
</script>

<template>
  <FormDialog :title="t.title(count)" :action="dismiss" :submit-label="t.submit" @submit="dismiss.run()" @close="emit('close')">
    <div class="stack">
      <p class="muted">{{ about }}</p>
      <p>{{ t.effect }}</p>
      <ReasonField v-model="reason" :placeholder="t.example" />
    </div>
  </FormDialog>
</template>
