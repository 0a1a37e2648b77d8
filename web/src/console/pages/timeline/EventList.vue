<script setup lang="ts">
import { ElButton } from 'element-plus'
import { RouterLink } from 'vue-router'
import StatusTag from '../../components/StatusTag.vue'
import TimeText from '../../components/TimeText.vue'
import { formatDuration } from '../../lib/format'
import { channelNames } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { addressee, advice, isOpenFailure } from '../targets/target'
import type { TimelineEvent } from './events'
import type { Story } from './trace'

defineProps<{ events: TimelineEvent[] }>()
defineEmits<{ replay: [story: Story] }>()

const t = texts(
  { now: 'Now', times: (n: number) => `${n} times`, request: 'Request', reference: 'Message', replay: 'Replay this one' },
  { now: '当前', times: (n) => `连续 ${n} 次`, request: '请求 ID', reference: '消息 ID', replay: '重发这一条' },
)

// These are no open failures, so the answer above does not offer them. Yet a replay can mend them.
const mendable = (story: Story) =>
  !story.superseded_by &&
  !isOpenFailure(story) &&
  (!!story.dismissed_at || ['no_address', 'inactive', 'suppressed', 'capped'].includes(story.reason))

function particulars({ attempt }: TimelineEvent): string {
  const { provider, duration_ms, request_id, reference } = attempt ?? {}
  return [
    provider,
    duration_ms && formatDuration(duration_ms),
    request_id && `${t.request} ${request_id}`,
    reference && reference !== request_id && `${t.reference} ${reference}`,
  ]
    .filter(Boolean)
    .join(' · ')
}
</script>

<template>
  <ol>
    <li v-for="(event, i) in events" :key="i">
      <div class="when muted">
        <TimeText v-if="event.at" :time="event.at" />
        <template v-else>{{ t.now }}</template>
      </div>
      <span class="dot" :class="event.tone" />
      <div class="what">
        <div class="row">
          <strong>{{ event.title }}</strong>
          <span v-if="(event.times ?? 1) > 1" class="muted">{{ t.times(event.times ?? 1) }}</span>
          <StatusTag v-if="event.status" :status="event.status" />
          <span v-if="event.story" class="muted">
            {{ channelNames[event.story.channel] }} → {{ addressee(event.story) }}
            <template v-if="event.story.address && event.story.recipient">({{ event.story.address }})</template>
          </span>
        </div>
        <p v-if="event.text">{{ event.text }}</p>
        <code v-if="event.attempt?.code || event.attempt?.message" class="said">
          {{ [event.attempt.code, event.attempt.message].filter(Boolean).join(': ') }}
        </code>
        <small v-if="event.attempt" class="muted">{{ particulars(event) }}</small>
        <RouterLink v-if="event.link" :to="event.link.to">{{ event.link.label }}</RouterLink>
        <div v-if="event.status && event.story && mendable(event.story)" class="row">
          <span class="muted">{{ advice(event.story).remedy }}</span>
          <ElButton v-if="can('operator')" size="small" @click="$emit('replay', event.story)">{{ t.replay }}</ElButton>
        </div>
      </div>
    </li>
  </ol>
</template>

<style scoped>
ol {
  margin: 0;
  padding: 0;
  list-style: none;
}
li {
  display: grid;
  grid-template: 'when dot what' / 9.75rem 10px minmax(0, 1fr);
  column-gap: 14px;
}
.when {
  grid-area: when;
  font-size: 13px;
  line-height: 22px;
  text-align: right;
}
.dot {
  position: relative;
  grid-area: dot;
}
.dot::before,
li:not(:last-child) .dot::after {
  content: '';
  position: absolute;
}
.dot::before {
  top: 6px;
  width: 10px;
  height: 10px;
  border-radius: 50%;
  background: var(--tone);
}
.dot::after {
  inset: 20px 4px -2px;
  background: var(--line);
}
.what {
  display: grid;
  grid-area: what;
  justify-items: start;
  gap: 3px;
  overflow-wrap: anywhere;
}
li:not(:last-child) .what {
  padding-bottom: 16px;
}
.what > .row {
  gap: 2px 10px;
}
strong {
  font-weight: 600;
}
.said {
  padding: 3px 8px;
  border-radius: 6px;
  background: var(--sunken);
}

@media (max-width: 720px) {
  li {
    grid-template: 'dot when' auto 'dot what' 1fr / 10px minmax(0, 1fr);
  }
  .when {
    text-align: left;
  }
}
</style>
