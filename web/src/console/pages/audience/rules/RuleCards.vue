<script setup lang="ts">
import { ref } from 'vue'
import type { Schemas } from '@/api'
import DataState from '../../../components/DataState.vue'
import ToneTag from '../../../components/ToneTag.vue'
import { formatSetDuration } from '../../../lib/format'
import { texts } from '../../../lib/text'
import { useRules, useTopics } from '../data'
import { capText, quietHoursText, ruleChannelNames, terms } from '../names'
import SectionCard from '../SectionCard.vue'
import RuleDialog from './RuleDialog.vue'

const t = texts(
  {
    on: 'On',
    off: 'Off',
    quiet:
      'Push, SMS, IM and WeChat messages wait until these hours end, unless they have high priority. A recipient’s own hours replace them.',
    noQuiet: 'Messages go out at any hour.',
    caps: 'How many messages one recipient may get on a channel; the rest are skipped. Replays are not capped.',
    noCaps: 'There is no limit.',
    repeats:
      'A message is skipped if its recipient has just had the same one, from the same application on the same channel. A topic can set its own time.',
    dropped: (span: string) => `Skipped for ${span} after the first.`,
    kept: 'Identical messages are all sent.',
  },
  {
    on: '已开启',
    off: '未开启',
    quiet: '时段内的推送、短信、IM 和微信会等到结束后再发，高优先级除外。接收人单独设置的时段优先。',
    noQuiet: '任何时间都会发送。',
    caps: '限制每位接收人在一个渠道上收到的条数，超出的会被跳过。重发不受限制。',
    noCaps: '不限条数。',
    repeats: '同一应用在同一渠道向同一接收人再次发送相同内容时，会被跳过。主题可以单独设置时长。',
    dropped: (span) => `${span}内的相同消息只发第一条。`,
    kept: '相同的消息都会发送。',
  },
)

const rules = useRules()
const topics = useTopics()
const editing = ref<keyof Schemas['Rules']>()
</script>

<template>
  <DataState :source="rules">
    <template v-if="rules.data">
      <SectionCard :title="terms.quietHours" :hint="t.quiet" @edit="editing = 'quiet_hours'">
        <p class="state">
          <ToneTag :tone="rules.data.quiet_hours ? 'good' : 'quiet'">{{ rules.data.quiet_hours ? t.on : t.off }}</ToneTag>
          {{ rules.data.quiet_hours ? quietHoursText(rules.data.quiet_hours) : t.noQuiet }}
        </p>
      </SectionCard>
      <SectionCard :title="terms.caps" :hint="t.caps" @edit="editing = 'caps'">
        <p v-for="(cap, i) in rules.data.caps" :key="i" class="state">
          <ToneTag tone="good">{{ t.on }}</ToneTag>
          <span>
            {{ capText(cap) }}
            <span class="muted">· {{ ruleChannelNames[cap.channel ?? ''] }} · {{ topics.nameOf(cap.topic) }}</span>
          </span>
        </p>
        <p v-if="!rules.data.caps?.length" class="state">
          <ToneTag tone="quiet">{{ t.off }}</ToneTag>
          {{ t.noCaps }}
        </p>
      </SectionCard>
      <SectionCard :title="terms.repeats" :hint="t.repeats" @edit="editing = 'repeat_window'">
        <p class="state">
          <ToneTag :tone="rules.data.repeat_window ? 'good' : 'quiet'">{{ rules.data.repeat_window ? t.on : t.off }}</ToneTag>
          {{ rules.data.repeat_window ? t.dropped(formatSetDuration(rules.data.repeat_window)) : t.kept }}
        </p>
      </SectionCard>
      <RuleDialog v-if="editing" :start="rules.data" :part="editing" @close="editing = undefined" />
    </template>
  </DataState>
</template>

<style scoped>
.state {
  display: flex;
  align-items: flex-start;
  gap: 12px;
  overflow-wrap: anywhere;
}
.state + .state {
  margin-top: -8px;
}
</style>
