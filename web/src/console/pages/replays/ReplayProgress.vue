<!-- How a replay stands, in one sentence and in numbers. -->
<script setup lang="ts">
import { computed } from 'vue'
import { formatNumber, plural } from '../../lib/format'
import type { Tone } from '../../lib/names'
import { texts } from '../../lib/text'
import LeftOut from '../failures/LeftOut.vue'
import CountsBar from '../targets/CountsBar.vue'
import { leftOutOf, replayWords, type Replay } from './replay'

const props = defineProps<{ replay: Replay }>()

const t = texts(
  {
    planned: (n: number) => `Nothing has been sent. Confirming replays ${plural(n, 'delivery', 'deliveries')}.`,
    sending: (done: number, all: number) => `Sending: ${formatNumber(done)} of ${formatNumber(all)} have a result.`,
    sampled: (n: number) => `The sample has been sent. ${formatNumber(n)} more wait for you to continue.`,
    stopped: (n: number) =>
      `Stopped. ${formatNumber(n)} taken back before sending; what did not go is open under Failures again.`,
    nothing: 'There was nothing left to send.',
    succeeded: (n: number) => (n === 1 ? 'The replay succeeded.' : `All ${formatNumber(n)} succeeded.`),
    mixed: (n: number, all: number) => `${formatNumber(n)} of ${formatNumber(all)} did not succeed. The list below says why.`,
  },
  {
    planned: (n) => `尚未发送。确认后将重发 ${formatNumber(n)} 条。`,
    sending: (done, all) => `正在发送：${formatNumber(all)} 条中已有 ${formatNumber(done)} 条得到结果。`,
    sampled: (n) => `试发已完成，还有 ${formatNumber(n)} 条等待你确认继续。`,
    stopped: (n) => `已停止，${formatNumber(n)} 条在发出前被撤下；未发出的记录已回到待处理。`,
    nothing: '已没有可以重发的记录。',
    succeeded: (n) => (n === 1 ? '重发成功。' : `${formatNumber(n)} 条全部发送成功。`),
    mixed: (n, all) => `${formatNumber(all)} 条中有 ${formatNumber(n)} 条未成功，原因见下方列表。`,
  },
)

const made = computed(() => Object.values(props.replay.results ?? {}).reduce((sum, n) => sum + n, 0))
const rest = computed(() => {
  const { status, selected, replayed } = props.replay
  return status === 'running' || status === 'sampled' ? selected - replayed : 0
})

const verdict = computed((): [Tone, string] => {
  const { status, selected, withdrawn = 0, results } = props.replay
  const { pending = 0, succeeded = 0 } = results ?? {}
  if (status === 'planned') return ['quiet', t.planned(selected)]
  if (status === 'stopping' || status === 'stopped') return ['quiet', t.stopped(withdrawn)]
  if (status === 'running') return ['busy', t.sending(made.value - pending, made.value + rest.value)]
  if (pending) return ['busy', t.sending(made.value - pending, made.value)]
  if (status === 'sampled') return ['warn', t.sampled(rest.value)]
  if (!made.value) return ['quiet', t.nothing]
  return succeeded === made.value ? ['good', t.succeeded(succeeded)] : ['bad', t.mixed(made.value - succeeded, made.value)]
})
</script>

<template>
  <section class="card stack">
    <p class="note" :class="verdict[0]" role="status">
      <strong>{{ verdict[1] }}</strong>
    </p>
    <CountsBar v-if="replay.results && made" :counts="replay.results" :rest :link="(status) => ({ query: { status } })" />
    <div v-if="leftOutOf(replay)">
      <h2>{{ replayWords.leftOut }}</h2>
      <LeftOut :counts="replay.left_out" />
    </div>
  </section>
</template>
