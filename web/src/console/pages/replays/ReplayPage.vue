<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed, ref, watch } from 'vue'
import { RouterLink } from 'vue-router'
import type { Query } from '@/api'
import DataState from '../../components/DataState.vue'
import FilterSelect from '../../components/FilterSelect.vue'
import FormDialog from '../../components/FormDialog.vue'
import PageHeader from '../../components/PageHeader.vue'
import TimeText from '../../components/TimeText.vue'
import ToneTag from '../../components/ToneTag.vue'
import { api } from '../../lib/api'
import { useAction, useData, useList } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { formatNumber } from '../../lib/format'
import { stateNames, words } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import ReasonField from '../failures/ReasonField.vue'
import TargetList from '../targets/TargetList.vue'
import { describeSelection, isWorking, replayStatusNames, replayTones, replayWords, type Replay } from './replay'
import ReplayProgress from './ReplayProgress.vue'

const props = defineProps<{ id: string }>()

const t = texts(
  {
    title: 'Replay',
    confirm: 'Confirm replay',
    continue: 'Continue',
    continueAsk: (n: number) => `Replay the remaining ${formatNumber(n)}?`,
    stop: 'Stop',
    stopAsk: 'Whatever is still waiting is taken back, and is open under Failures again. A stopped replay cannot be continued.',
    options: 'Options',
    audit: 'See this replay in the audit log',
    made: 'New deliveries',
    empty: { title: 'This replay has made no deliveries' },
  },
  {
    title: '重发任务',
    confirm: '确认重发',
    continue: '继续',
    continueAsk: (n) => `继续重发剩余的 ${formatNumber(n)} 条吗？`,
    stop: '停止',
    stopAsk: '仍在等待的记录将被撤下，并回到待处理。停止后无法继续。',
    options: '选项',
    audit: '在审计日志中查看',
    made: '重发记录',
    empty: { title: '该任务没有生成发送记录' },
  },
)

const params = { path: { id: props.id } }
const isLive = (replay?: Replay) => !!replay && (isWorking(replay) || !!replay.results?.pending)
const found = useData<Replay>(
  () => ['replay', props.id],
  () => api.GET('/v1/replays/{id}', { params }),
  // Counting a large replay's results takes longer, and they change for longer.
  { every: (replay) => isLive(replay) && Math.min(1000 + (replay?.replayed ?? 0) / 10, 15_000) },
)
const replay = computed(() => found.data)

const filters = useFilters<Query<'listReplayTargets'>>('status')
const { pending, succeeded, failed, unknown, canceled } = stateNames
const list = useList(
  () => ['replay-targets', props.id, filters.status],
  (page) => api.GET('/v1/replays/{id}/targets', { params: { ...params, query: { ...filters, ...page } } }),
)
watch(
  () => replay.value?.results,
  (_, before) => before && list.reload(),
)

const confirming = ref(false)
const reason = ref('')
const confirm = useAction(() => api.POST('/v1/replays/{id}/confirm', { params, body: { reason: reason.value.trim() } }), {
  inline: true,
  then: () => (confirming.value = false),
})
const remaining = computed(() => (replay.value ? replay.value.selected - replay.value.replayed : 0))
const proceed = useAction(() => api.POST('/v1/replays/{id}/continue', { params }), {
  confirm: () => ({ question: t.continueAsk(remaining.value), button: t.continue }),
})
const stop = useAction(() => api.POST('/v1/replays/{id}/stop', { params }), {
  confirm: () => ({ question: t.stopAsk, button: t.stop }),
})
const stoppable = ({ status, results }: Replay) =>
  status === 'running' || status === 'sampled' || (status === 'done' && !!results?.pending)

const options = ({ include_unknown, include_expired, sample }: Replay) =>
  [include_unknown && replayWords.unknown, include_expired && replayWords.expired, sample && `${replayWords.sample} (${sample})`]
    .filter(Boolean)
    .join(' · ')
</script>

<template>
  <div class="stack">
    <PageHeader :title="t.title" :back="{ to: '/replays', label: pageNames.replays }">
      <template #beside>
        <ToneTag v-if="replay" :tone="replayTones[replay.status]">{{ replayStatusNames[replay.status] }}</ToneTag>
      </template>
      <template v-if="replay && can('operator')">
        <ElButton v-if="stoppable(replay)" :loading="stop.busy" @click="stop.run()">{{ t.stop }}</ElButton>
        <ElButton v-if="replay.status === 'sampled'" type="primary" :loading="proceed.busy" @click="proceed.run()">
          {{ t.continue }}
        </ElButton>
        <ElButton v-if="replay.status === 'planned' && replay.selected" type="primary" @click="confirming = true">
          {{ t.confirm }}
        </ElButton>
      </template>
    </PageHeader>
    <DataState :source="found">
      <template v-if="replay">
        <div class="halves">
          <ReplayProgress :replay />
          <dl class="card facts">
            <dt>{{ words.reason }}</dt>
            <dd>{{ replay.reason ?? '–' }}</dd>
            <dt>{{ replayWords.by }}</dt>
            <dd>
              {{ replay.by }}
              <RouterLink v-if="replay.status !== 'planned'" class="hint" :to="{ path: '/audit', query: { subject: id } }">
                {{ t.audit }}
              </RouterLink>
            </dd>
            <dt>{{ words.time }}</dt>
            <dd><TimeText :time="replay.created_at" /></dd>
            <dt>{{ replayWords.what }}</dt>
            <dd>{{ describeSelection(replay) }}</dd>
            <template v-if="replay.provider">
              <dt>{{ words.provider }}</dt>
              <dd>{{ replay.provider }}</dd>
            </template>
            <template v-if="options(replay)">
              <dt>{{ t.options }}</dt>
              <dd>{{ options(replay) }}</dd>
            </template>
          </dl>
        </div>
        <TargetList v-if="replay.status !== 'planned'" :list :filters :label="t.made" :empty="t.empty" export-as="replay">
          <template #filters>
            <FilterSelect
              v-model="filters.status"
              :label="words.status"
              :names="{ pending, succeeded, failed, unknown, canceled }"
            />
          </template>
        </TargetList>
      </template>
    </DataState>
    <FormDialog
      v-if="confirming"
      :title="t.confirm"
      :action="confirm"
      :submit-label="t.confirm"
      @submit="confirm.run()"
      @close="confirming = false"
    >
      <ReasonField v-model="reason" :placeholder="replayWords.example" />
    </FormDialog>
  </div>
</template>

<style scoped>
.halves {
  align-items: stretch;
}
.facts {
  align-content: start;
}
a.hint {
  margin-left: 8px;
  color: var(--accent);
}
</style>
