<!-- Whom a send names, and how many messages each channel would send and skip. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { formatNumber, plural } from '../../lib/format'
import { channelNames } from '../../lib/names'
import { locale, texts } from '../../lib/text'

const props = defineProps<{ preview: Schemas['SendPreview']; routing?: Schemas['Routing'] }>()

const t = texts(
  {
    total: (n: number) => plural(n, 'message'),
    stations: (n: number) => plural(n, 'station'),
    recipients: (n: number) => plural(n, 'recipient'),
    to: (whom: string) => `to ${whom}`,
    skipped: (n: number, why: string) => `${formatNumber(n)} skipped: ${why}`,
    reasons: { no_address: 'no address', inactive: 'deactivated', no_main_account: 'station has no main account' } as Record<
      string,
      string
    >,
    unknown: (whom: string, ids: string) => `Not in the directory (${whom}): ${ids}`,
    later: { first: 'Only if the channel before fails', escalate: 'Only for those who have not read it' },
  },
  {
    total: (n) => `${formatNumber(n)} 条消息`,
    stations: (n) => `${formatNumber(n)} 个服务站`,
    recipients: (n) => `${formatNumber(n)} 位接收人`,
    to: (whom) => `发给 ${whom}`,
    skipped: (n, why) => `跳过 ${formatNumber(n)} 条：${why}`,
    reasons: { no_address: '没有该渠道的地址', inactive: '已停用', no_main_account: '服务站没有主账号' },
    unknown: (whom, ids) => `通讯录中找不到（${whom}）：${ids}`,
    later: { first: '仅在前一渠道失败时发送', escalate: '仅发给未读的人' },
  },
)

const shownIds = 10
const kinds = ['stations', 'recipients'] as const

const total = computed(() => props.preview.channels.reduce((sum, { messages }) => sum + messages, 0))
const named = computed(() => kinds.filter((kind) => props.preview[kind].count).map((kind) => t[kind](props.preview[kind].count)))
const unknown = computed(() =>
  kinds.flatMap((kind) => {
    const { unknown, unknown_ids } = props.preview[kind]
    return unknown ? t.unknown(t[kind](unknown), unknown_ids.slice(0, shownIds).join(', ') + (unknown > shownIds ? '…' : '')) : []
  }),
)
const later = computed(() => (props.routing?.mode && props.routing.mode !== 'all' ? t.later[props.routing.mode] : undefined))
</script>

<template>
  <div class="stack size">
    <p>
      <strong :class="{ 'bad toned': total === 0 }">{{ t.total(total) }}</strong>
      {{ named.length ? t.to(named.join(locale === 'en' ? ' and ' : '、')) : '' }}
    </p>
    <dl class="facts">
      <template v-for="({ channel, messages, skipped }, step) in preview.channels" :key="channel">
        <dt>{{ channelNames[channel] }}</dt>
        <dd>
          <div v-if="messages || !later || step === 0">{{ t.total(messages) }}</div>
          <div v-if="later && step > 0" class="muted">{{ later }}</div>
          <div v-for="(n, reason) in skipped" :key="reason" class="warn toned">
            {{ t.skipped(n, t.reasons[reason] ?? String(reason)) }}
          </div>
        </dd>
      </template>
    </dl>
    <p v-for="line in unknown" :key="line" class="note warn">{{ line }}</p>
  </div>
</template>

<style scoped>
.size {
  gap: 10px;
}
strong {
  margin-right: 2px;
  font-size: 20px;
  font-weight: 650;
}
</style>
