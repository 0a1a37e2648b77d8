<!-- Previews a replay with a dry run, and confirms that very dry run, so that nothing goes that was not counted. -->
<script setup lang="ts">
import { ElButton, ElCheckbox, ElFormItem, ElInputNumber, ElOption, ElSelect } from 'element-plus'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import type { Schemas } from '@/api'
import ErrorNote from '../../components/ErrorNote.vue'
import FormDialog from '../../components/FormDialog.vue'
import { api, result } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatNumber, plural } from '../../lib/format'
import { channelNames, words, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import { useProviders } from '../providers/providers'
import { leftOutOf, replayWords } from '../replays/replay'
import type { Selection } from './cause'
import LeftOut from './LeftOut.vue'
import ReasonField from './ReasonField.vue'

const props = defineProps<{
  selection: Selection
  /** What is selected, in words. */
  about: string
  /** The selection's channels, if they are known: only their providers are offered. */
  channels?: Channel[]
}>()
const emit = defineEmits<{ started: [replay: Schemas['Replay']]; close: [] }>()

const t = texts(
  {
    title: 'Replay',
    counting: 'Counting what would be sent…',
    going: (n: number) => (n ? `${plural(n, 'delivery', 'deliveries')} will be sent again` : 'Nothing can be sent again'),
    sampled: (n: number, all: number) =>
      `${formatNumber(n)} of ${formatNumber(all)} will be sent now, the rest when you continue`,
    left: (n: number) => `${formatNumber(n)} left out:`,
    optional: 'The options below can include those that are expired or may have been sent.',
    twice: 'The provider may have sent these already, so people may get the same message twice.',
    late: 'They get another 24 hours. Expired inbox items are never replayed.',
    provider: 'Send through',
    same: 'The same as before',
    all: 'No, send all',
    submit: (n: number) => (n ? `Replay ${formatNumber(n)}` : 'Replay'),
  },
  {
    title: '重发',
    counting: '正在统计可重发的记录…',
    going: (n) => (n ? `将重发 ${formatNumber(n)} 条` : '没有可以重发的记录'),
    sampled: (n, all) => `共 ${formatNumber(all)} 条，先试发 ${formatNumber(n)} 条，其余待你确认后继续`,
    left: (n) => `${formatNumber(n)} 条不会重发：`,
    optional: '已过期或可能已发出的记录，可通过下方选项一并重发。',
    twice: '服务商可能已经发出这些消息，接收人可能会收到两次。',
    late: '有效期将延长 24 小时。已过期的站内信不会重发。',
    provider: '发送服务商',
    same: '沿用原服务商或分组',
    all: '不试发，全部发送',
    submit: (n) => (n ? `确认重发 ${formatNumber(n)} 条` : '确认重发'),
  },
)

const providers = useProviders()
const offered = computed(() =>
  providers.data?.items.flatMap(({ name, channel, status_of }) =>
    channel && !status_of && (props.channels?.includes(channel) ?? true) ? { name, channel } : [],
  ),
)

const reason = ref('')
const terms = reactive({ include_unknown: false, include_expired: false, provider: '', sample: null as number | null })
const plan = shallowRef<Schemas['Replay']>()
const planError = shallowRef<unknown>()
const tries = ref(0)

// Not useData: loading again behind the operator's back would change what they are about to confirm.
watch(
  [terms, tries],
  async (_, __, onCleanup) => {
    let stale = false
    onCleanup(() => (stale = true))
    plan.value = planError.value = undefined
    const body = { ...props.selection, ...terms, sample: terms.sample ?? undefined, dry_run: true }
    await result(api.POST('/v1/replays', { body })).then(
      (answer) => stale || (plan.value = answer),
      (error: unknown) => stale || (planError.value = error),
    )
  },
  { immediate: true },
)

const going = computed(() => Math.min(plan.value?.selected ?? 0, plan.value?.sample ?? Infinity))

const confirm = useAction(
  (id: string) => api.POST('/v1/replays/{id}/confirm', { params: { path: { id } }, body: { reason: reason.value.trim() } }),
  {
    inline: true,
    then(replay) {
      emit('started', replay)
      emit('close')
    },
  },
)
</script>

<template>
  <FormDialog
    :title="t.title"
    :action="confirm"
    :submit-label="t.submit(going)"
    :disabled="!going"
    @submit="plan && confirm.run(plan.id)"
    @close="emit('close')"
  >
    <div class="stack top">
      <p class="muted">{{ about }}</p>
      <ErrorNote v-if="planError" :error="planError">
        <ElButton size="small" @click="tries++">{{ words.retry }}</ElButton>
      </ErrorNote>
      <div v-else class="note" :class="plan && !going ? 'warn' : 'busy'" role="status">
        <template v-if="plan">
          <strong>{{ going < plan.selected ? t.sampled(going, plan.selected) : t.going(going) }}</strong>
          <template v-if="leftOutOf(plan)">
            <p>{{ t.left(leftOutOf(plan)) }}</p>
            <LeftOut :counts="plan.left_out" />
            <p v-if="(plan.left_out.expired && !plan.include_expired) || plan.left_out.unknown" class="hint">{{ t.optional }}</p>
          </template>
        </template>
        <template v-else>{{ t.counting }}</template>
      </div>
    </div>
    <ReasonField v-model="reason" :placeholder="replayWords.example" />
    <div class="options">
      <ElCheckbox v-model="terms.include_unknown" :label="replayWords.unknown" />
      <p class="hint" :class="{ bad: terms.include_unknown }">{{ t.twice }}</p>
      <ElCheckbox v-model="terms.include_expired" :label="replayWords.expired" />
      <p class="hint">{{ t.late }}</p>
    </div>
    <div class="fields">
      <ElFormItem :label="t.provider">
        <ElSelect v-model="terms.provider" :placeholder="t.same">
          <ElOption value="" :label="t.same" />
          <ElOption v-for="p in offered" :key="p.name" :value="p.name" :label="`${p.name} (${channelNames[p.channel]})`" />
        </ElSelect>
      </ElFormItem>
      <ElFormItem :label="replayWords.sample">
        <ElInputNumber
          v-model="terms.sample"
          :min="1"
          :max="1_000_000"
          :precision="0"
          :controls="false"
          :placeholder="t.all"
          align="left"
        />
      </ElFormItem>
    </div>
  </FormDialog>
</template>

<style scoped>
.top {
  gap: 10px;
  margin-bottom: 16px;
  overflow-wrap: anywhere;
}
.options {
  display: grid;
  margin-bottom: 8px;
}
.options .el-checkbox {
  height: 24px;
  margin: 0;
}
.options .hint {
  margin: 0 0 8px;
  padding-left: 22px;
}
.el-input-number {
  width: 100%;
}
</style>
