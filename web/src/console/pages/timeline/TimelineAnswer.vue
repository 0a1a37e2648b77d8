<!-- The short of a timeline: what failed, why and what to do, or else how things stand. -->
<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import { formatNumber } from '../../lib/format'
import { channelNames, stateNames, type State } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { causeKey } from '../failures/cause'
import CauseAdvice from '../failures/CauseAdvice.vue'
import { listLink } from '../targets/filters'
import { addressee, advice, isOpenFailure, isUnderWay } from '../targets/target'
import type { Story, Trace } from './trace'

const props = defineProps<{ trace: Trace }>()
defineEmits<{ replay: [stories: Story[], about: string] }>()

const t = texts(
  {
    failed: (what: string) => `${what} failed`,
    unknown: (what: string) => `${what} may not have been sent`,
    to: (channel: string, whom: string) => `${channel} to ${whom}`,
    others: (first: string, n: number) => `${first} and ${formatNumber(n)} more`,
    times: (n: number) => ` (${formatNumber(n)} deliveries)`,
    replay: 'Replay',
    mended: (what: string) => `${what} succeeded after a replay`,
    underWay: 'Still on its way',
    fine: 'No open failures',
    nothing: 'Nothing went out',
    shown: 'Of the deliveries shown: ',
    more: 'There are more failures than are shown here. See them all',
  },
  {
    failed: (what) => `${what}发送失败`,
    unknown: (what) => `${what}结果未知`,
    to: (channel, whom) => `发给${whom} 的${channel}`,
    others: (first, n) => `${first} 等 ${formatNumber(n + 1)} 个对象`,
    times: (n) => `（${formatNumber(n)} 条）`,
    replay: '重发',
    mended: (what) => `${what}已重发成功`,
    underWay: '仍在发送中',
    fine: '没有待处理的失败',
    nothing: '没有发出任何消息',
    shown: '已显示的记录中：',
    more: '还有更多失败未在此显示，查看全部',
  },
)

function grouped(stories: Story[], keyOf: (story: Story) => string) {
  const groups = new Map<string, { key: string; first: Story; all: Story[] }>()
  for (const story of stories) {
    const key = keyOf(story)
    groups.set(key, groups.get(key) ?? { key, first: story, all: [] })
    groups.get(key)?.all.push(story)
  }
  return [...groups.values()]
}

function what({ first, all }: { first: Story; all: Story[] }): string {
  const others = new Set(all.map(addressee)).size - 1
  return t.to(channelNames[first.channel], others ? t.others(addressee(first), others) : addressee(first))
}

const current = computed(() => props.trace.stories.filter((story) => !story.superseded_by))
const failures = computed(() =>
  grouped(current.value.filter(isOpenFailure), causeKey).map((group) => {
    const title = (group.first.status === 'unknown' ? t.unknown : t.failed)(what(group))
    return { ...group, title: title + (group.all.length > 1 ? t.times(group.all.length) : '') }
  }),
)
const mended = computed(() =>
  grouped(
    current.value.filter((story) => story.replay_of && story.status === 'succeeded'),
    (story) => story.channel,
  ),
)
const standing = computed(() => {
  if (current.value.some(isUnderWay)) return { tone: 'busy', title: t.underWay }
  const reached = props.trace.more ?? current.value.some((story) => story.status === 'succeeded')
  return reached ? { tone: 'good', title: t.fine } : { tone: 'warn', title: t.nothing }
})
const counts = computed(() =>
  grouped(current.value, (story) => story.status)
    .map(({ key, all }) => `${stateNames[key as State]} ${formatNumber(all.length)}`)
    .join(' · '),
)
</script>

<template>
  <div class="stack" role="status">
    <section v-for="{ key, title, first, all } in failures" :key class="note bad answer" :aria-label="title">
      <div class="words">
        <h2 class="toned">{{ title }}</h2>
        <strong>{{ advice(first).meaning }}</strong>
        <CauseAdvice :cause="first" />
      </div>
      <ElButton v-if="can('operator')" type="primary" @click="$emit('replay', all, title)">{{ t.replay }}</ElButton>
    </section>
    <RouterLink v-if="trace.moreFailures" :to="listLink('/failures', trace.moreFailures)">{{ t.more }}</RouterLink>
    <div v-if="mended.length || !failures.length" class="note answer" :class="standing.tone">
      <div class="words">
        <h2 v-if="!failures.length" class="toned">{{ standing.title }}</h2>
        <strong v-for="group in mended" :key="group.key">{{ t.mended(what(group)) }}</strong>
        <p v-if="!failures.length">{{ trace.more ? t.shown : '' }}{{ counts }}</p>
      </div>
    </div>
  </div>
</template>

<style scoped>
.answer {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 12px 24px;
  padding: 16px 20px;
  border-radius: 10px;
}
.words {
  display: grid;
  flex: 1 1 20em;
  gap: 4px;
}
h2 {
  font-size: 17px;
}
strong {
  font-weight: 600;
}
</style>
