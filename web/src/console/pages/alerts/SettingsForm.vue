<script setup lang="ts">
import { Plus } from '@element-plus/icons-vue'
import { ElButton, ElForm, ElFormItem, ElInputNumber } from 'element-plus'
import { reactive } from 'vue'
import type { Schemas } from '@/api'
import DurationField from '../../components/DurationField.vue'
import ErrorNote from '../../components/ErrorNote.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { copyJSON } from '../../lib/json'
import { useLeaveWarning } from '../../lib/leave'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import RouteFields from './RouteFields.vue'

const props = defineProps<{ stored: Schemas['AlertSettings'] }>()

const t = texts(
  {
    when: 'When an alert is raised',
    always: 'Always when a provider pauses by itself or a schedule fails, and also at these limits.',
    percent: 'Share of failures (%)',
    percentHint: 'Of one channel’s results in 5 minutes.',
    least: 'Fewest failures',
    leastHint: 'Fewer raise no alert, whatever their share.',
    backlog: 'Longest wait',
    backlogHint: 'Of a provider’s oldest delivery.',
    stuck: 'Longest delay',
    stuckHint: 'Of scheduled and background work.',
    who: 'Who is told',
    ways: 'Use recipients or more than one channel, since a single one may be the one that is down.',
    nobody: 'Nobody is told yet: alerts are only listed here and logged.',
    route: (n: number) => `Route ${n}`,
    add: 'Add a route',
    remove: 'Remove',
  },
  {
    when: '触发条件',
    always: '服务商自动暂停或定时任务失败时总会告警；此外，达到以下阈值时也会告警。',
    percent: '失败比例（%）',
    percentHint: '按单个渠道最近 5 分钟的结果计算。',
    least: '最少失败条数',
    leastHint: '少于此数时，无论比例多高都不告警。',
    backlog: '最长等待时间',
    backlogHint: '某服务商最早一条待发消息的等待时间。',
    stuck: '最长延误时间',
    stuckHint: '定时任务和后台任务的延误时间。',
    who: '通知对象',
    ways: '请指定接收人或至少两个渠道，因为出故障的可能正是那唯一的渠道。',
    nobody: '尚未设置通知对象，告警只会显示在列表中并写入日志。',
    route: (n) => `通知规则 ${n}`,
    add: '添加通知规则',
    remove: '移除',
  },
)

const maxRoutes = 20
const { routes: storedRoutes = [], ...storedLimits } = copyJSON(props.stored)
const limits = reactive(storedLimits)
const keyed = (route: Schemas['AlertRoute']) => ({ key: Symbol(), route })
const routes = reactive(storedRoutes.map(keyed))
const whole = { min: 1, precision: 0, controls: false, align: 'left' } as const

const body = () => ({ ...limits, routes: routes.map(({ route }) => route) })
let saved = JSON.stringify(body())
useLeaveWarning(() => JSON.stringify(body()) !== saved)

const save = useAction(() => api.PUT('/v1/alerts/settings', { body: body() }), {
  then: () => (saved = JSON.stringify(body())),
  inline: true,
  done: words.saved,
})
</script>

<template>
  <ElForm class="stack" label-position="top" @submit.prevent="save.run()">
    <section class="card stack">
      <div>
        <h2>{{ t.when }}</h2>
        <p class="muted">{{ t.always }}</p>
      </div>
      <div class="fields">
        <ElFormItem :label="t.percent">
          <ElInputNumber v-model="limits.failure_percent" v-bind="whole" :max="100" />
          <p class="hint">{{ t.percentHint }}</p>
        </ElFormItem>
        <ElFormItem :label="t.least">
          <ElInputNumber v-model="limits.min_failures" v-bind="whole" />
          <p class="hint">{{ t.leastHint }}</p>
        </ElFormItem>
        <DurationField v-model="limits.backlog_age" :label="t.backlog" :hint="t.backlogHint" />
        <DurationField v-model="limits.stuck_after" :label="t.stuck" :hint="t.stuckHint" />
      </div>
    </section>
    <section class="card stack">
      <div>
        <h2>{{ t.who }}</h2>
        <p class="muted">{{ t.ways }}</p>
      </div>
      <p v-if="routes.length === 0" class="note warn">{{ t.nobody }}</p>
      <div v-for="(entry, i) in routes" :key="entry.key" class="card stack" role="group" :aria-label="t.route(i + 1)">
        <div class="row head">
          <h3>{{ t.route(i + 1) }}</h3>
          <ElButton link type="danger" @click="routes.splice(i, 1)">{{ t.remove }}</ElButton>
        </div>
        <RouteFields v-model="entry.route" />
      </div>
      <div>
        <ElButton :icon="Plus" :disabled="routes.length >= maxRoutes" @click="routes.push(keyed({}))">{{ t.add }}</ElButton>
      </div>
    </section>
    <ErrorNote :error="save.error" />
    <div>
      <ElButton type="primary" native-type="submit" :loading="save.busy">{{ words.save }}</ElButton>
    </div>
  </ElForm>
</template>

<style scoped>
.head {
  justify-content: space-between;
}
</style>
