<script setup lang="ts">
import { CircleCheck } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { computed, ref, shallowRef, watch } from 'vue'
import { useRouter } from 'vue-router'
import type { Schemas } from '@/api'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import ExportButton from '../../components/ExportButton.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import { useData, type PageCall } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { formatNumber, plural } from '../../lib/format'
import { channelNames } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { describeFilter, toFilter, useTargetFilters } from '../targets/filters'
import { advice, targetColumns, type Target } from '../targets/target'
import TargetFilters from '../targets/TargetFilters.vue'
import { causeKey, ofCause, type Selection } from './cause'
import CauseCard from './CauseCard.vue'
import DismissDialog from './DismissDialog.vue'
import ReplayDialog from './ReplayDialog.vue'

const maxCauses = 200
const t = texts(
  {
    hint: 'Deliveries that did not get through, by cause. Mend the cause, then replay them.',
    total: (n: number, causes: number) => `${plural(n, 'open failure')} with ${plural(causes, 'cause')}`,
    cut: `These are the ${maxCauses} commonest causes. Narrow the filter to see the others.`,
    picked: (n: number) => `${formatNumber(n)} selected`,
    replayAll: 'Replay all matching',
    dismissAll: 'Dismiss all matching',
    replayPicked: 'Replay selected',
    dismissPicked: 'Dismiss selected',
    unpick: 'Clear selection',
    none: 'No open failures',
    noneHint: 'Whatever fails for good appears here, until somebody replays or dismisses it.',
    noMatch: 'No open failure matches these filters',
    clear: 'Clear filters',
  },
  {
    hint: '未能送达的记录，按原因分组。排除原因后即可重发。',
    total: (n, causes) => `${formatNumber(n)} 条待处理，共 ${causes} 种原因`,
    cut: `仅显示最常见的 ${maxCauses} 种原因，缩小筛选范围可查看其余。`,
    picked: (n) => `已选 ${formatNumber(n)} 条`,
    replayAll: '重发全部筛选结果',
    dismissAll: '忽略全部筛选结果',
    replayPicked: '重发所选',
    dismissPicked: '忽略所选',
    unpick: '取消选择',
    none: '没有待处理的失败',
    noneHint: '最终失败的记录会显示在这里，直到被重发或忽略。',
    noMatch: '没有符合筛选条件的失败',
    clear: '清除筛选',
  },
)

const router = useRouter()
const filters = useTargetFilters()
const view = useFilters<{ cause: string }>('cause')
const matching = () => ({ ...toFilter(filters), open: true })
const filtered = computed(() => Object.values(filters).some(Boolean))
const clear = () => router.replace({ query: {} })

const found = useData(
  () => ['failures', { ...filters }],
  () => api.GET('/v1/failures', { params: { query: { ...matching(), limit: maxCauses } } }),
  { every: () => 15_000 },
)
const causes = computed(() => found.data?.items ?? [])
const count = (some: Schemas['Failure'][]) => some.reduce((sum, cause) => sum + cause.count, 0)
const exported: PageCall<Target> = (page) => api.GET('/v1/targets', { params: { query: { ...matching(), ...page } } })

const picked = ref<string[]>([])
watch(filters, () => (picked.value = []))

type Verb = 'replay' | 'dismiss'
const dialog = shallowRef<{ verb: Verb; selection: Selection; about: string; count: number; causes?: Schemas['Failure'][] }>()

function onPicked(verb: Verb) {
  const targets = picked.value
  dialog.value = { verb, selection: { targets }, about: t.picked(targets.length), count: targets.length }
}

function onCause(verb: Verb, cause: Schemas['Failure']) {
  const about = `${channelNames[cause.channel]} · ${advice(cause).meaning}`
  dialog.value = { verb, selection: { filter: ofCause(matching(), cause) }, about, count: cause.count, causes: [cause] }
}

function onAll(verb: Verb) {
  const all = causes.value
  const about = [t.total(count(all), all.length), ...describeFilter(toFilter(filters))].join(' · ')
  dialog.value = { verb, selection: { filter: matching() }, about, count: count(all), causes: all }
}
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.failures" :hint="t.hint">
      <ExportButton :list="{ items: causes, call: exported }" :columns="targetColumns" name="failures" />
    </PageHeader>
    <div class="row"><TargetFilters :model-value="filters" failures /></div>
    <DataState :source="found">
      <template v-if="causes.length">
        <div v-if="picked.length" class="row summary note busy picked">
          <strong role="status">{{ t.picked(picked.length) }}</strong>
          <ElButton text @click="picked = []">{{ t.unpick }}</ElButton>
          <ElButton @click="onPicked('dismiss')">{{ t.dismissPicked }}</ElButton>
          <ElButton type="primary" @click="onPicked('replay')">{{ t.replayPicked }}</ElButton>
        </div>
        <div v-else class="row summary">
          <strong>{{ t.total(count(causes), causes.length) }}</strong>
          <template v-if="can('operator') && causes.length < maxCauses">
            <ElButton @click="onAll('dismiss')">{{ t.dismissAll }}</ElButton>
            <ElButton @click="onAll('replay')">{{ t.replayAll }}</ElButton>
          </template>
        </div>
        <CauseCard
          v-for="cause in causes"
          :key="causeKey(cause)"
          :cause
          :filters
          :open="view.cause === causeKey(cause)"
          :picked="can('operator') ? picked : undefined"
          @update:picked="picked = $event ?? []"
          @toggle="view.cause = view.cause === causeKey(cause) ? undefined : causeKey(cause)"
          @replay="onCause('replay', cause)"
          @dismiss="onCause('dismiss', cause)"
        />
        <p v-if="causes.length === maxCauses" class="muted">{{ t.cut }}</p>
      </template>
      <EmptyState v-else-if="filtered" class="card" :title="t.noMatch">
        <ElButton @click="clear">{{ t.clear }}</ElButton>
      </EmptyState>
      <EmptyState v-else class="card" :title="t.none" :hint="t.noneHint" :icon="CircleCheck" />
    </DataState>

    <ReplayDialog
      v-if="dialog?.verb === 'replay'"
      :selection="dialog.selection"
      :about="dialog.about"
      :channels="dialog.causes?.map((cause) => cause.channel)"
      @started="router.push(`/replays/${$event.id}`)"
      @close="dialog = undefined"
    />
    <DismissDialog
      v-else-if="dialog"
      :selection="dialog.selection"
      :about="dialog.about"
      :count="dialog.count"
      :causes="dialog.causes"
      @dismissed="picked = []"
      @close="dialog = undefined"
    />
  </div>
</template>

<style scoped>
.summary {
  min-height: 50px;
  padding-block: 8px;
  margin-block: -4px;
}
.summary strong {
  flex: 1 1 15em;
}
.picked {
  position: sticky;
  top: 8px;
  z-index: 2;
}
</style>
