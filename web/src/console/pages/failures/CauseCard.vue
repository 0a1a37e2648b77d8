<!-- One cause of failures, which opens to show its deliveries. -->
<script setup lang="ts">
import { ArrowDown, ArrowUp } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import type { Schemas } from '@/api'
import StatusTag from '../../components/StatusTag.vue'
import TimeText from '../../components/TimeText.vue'
import { api } from '../../lib/api'
import { useList } from '../../lib/data'
import { formatNumber } from '../../lib/format'
import { channelNames } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { toFilter, type Filters } from '../targets/filters'
import { advice } from '../targets/target'
import TargetList from '../targets/TargetList.vue'
import { causeKey, ofCause } from './cause'
import CauseAdvice from './CauseAdvice.vue'

const props = defineProps<{ cause: Schemas['Failure']; filters: Filters; open: boolean }>()
const picked = defineModel<string[]>('picked')
defineEmits<{ toggle: []; replay: []; dismiss: [] }>()

const t = texts(
  {
    replay: 'Replay',
    dismiss: 'Dismiss',
    deliveries: 'Deliveries',
    first: 'First',
    last: 'last',
    empty: { title: 'These have all been dealt with' },
  },
  {
    replay: '重发',
    dismiss: '忽略',
    deliveries: '发送记录',
    first: '首次',
    last: '最近',
    empty: { title: '这些失败已全部处理' },
  },
)

const list = useList(
  () => ['cause', causeKey(props.cause), { ...props.filters }],
  (page) => api.GET('/v1/targets', { params: { query: { ...ofCause(toFilter(props.filters), props.cause), ...page } } }),
  { when: () => props.open },
)
</script>

<template>
  <article class="card flush" :aria-label="advice(cause).meaning">
    <div class="cause">
      <strong class="count">{{ formatNumber(cause.count) }}</strong>
      <div class="words">
        <h2>{{ advice(cause).meaning }}</h2>
        <CauseAdvice :cause />
        <div class="row muted about">
          <StatusTag :status="cause.status" />
          <span>{{ [channelNames[cause.channel], cause.provider].filter(Boolean).join(' · ') }}</span>
          <code v-if="cause.provider && cause.reason">{{ cause.reason }}</code>
          <span>{{ t.first }} <TimeText :time="cause.first_at" ago /> · {{ t.last }} <TimeText :time="cause.last_at" ago /></span>
        </div>
      </div>
      <div class="row buttons">
        <ElButton text :icon="open ? ArrowUp : ArrowDown" :aria-expanded="open" @click="$emit('toggle')">
          {{ t.deliveries }}
        </ElButton>
        <template v-if="can('operator')">
          <ElButton @click="$emit('dismiss')">{{ t.dismiss }}</ElButton>
          <ElButton type="primary" @click="$emit('replay')">{{ t.replay }}</ElButton>
        </template>
      </div>
    </div>
    <TargetList v-if="open" v-model:picked="picked" class="deliveries" :list :label="t.deliveries" :empty="t.empty" one-cause />
  </article>
</template>

<style scoped>
.cause {
  display: grid;
  grid-template-columns: minmax(3.5rem, auto) minmax(0, 1fr) auto;
  align-items: start;
  gap: 12px 16px;
  padding: 16px 20px;
}
.count {
  font-size: 24px;
  font-variant-numeric: tabular-nums;
  line-height: 1.1;
}
.words {
  display: grid;
  gap: 6px;
  overflow-wrap: anywhere;
}
.about {
  gap: 4px 14px;
  font-size: 13px;
}
.card.deliveries {
  border-width: 1px 0 0;
  border-radius: 0;
}

@media (max-width: 1000px) {
  .cause {
    grid-template-columns: auto minmax(0, 1fr);
    padding: 16px;
  }
  .buttons {
    grid-column: 1 / -1;
    justify-content: flex-end;
  }
}
</style>
