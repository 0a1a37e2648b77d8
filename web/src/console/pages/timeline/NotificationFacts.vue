<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink, type RouteLocationRaw } from 'vue-router'
import { formatTime } from '../../lib/format'
import { channelNames, words } from '../../lib/names'
import { templatePath } from '../../lib/paths'
import { texts } from '../../lib/text'
import { applicationName, priorityNames } from '../sending/message'
import { filterNames } from '../targets/filters'
import type { Notification } from './trace'

const props = defineProps<{ notification: Notification }>()

const t = texts(
  {
    application: 'Sent by',
    priority: 'Priority',
    version: (n: number) => `, version ${n}`,
    accepted: 'Accepted',
    sendAt: 'Scheduled for',
    expires: 'Expires',
    idempotency: 'Idempotency key',
    ordering: 'Ordering key',
  },
  {
    application: '发送方',
    priority: '优先级',
    version: (n) => `，第 ${n} 版`,
    accepted: '受理时间',
    sendAt: '定时发送',
    expires: '过期时间',
    idempotency: '幂等键',
    ordering: '顺序键',
  },
)

const facts = computed(() => {
  const n = props.notification
  const all: [label: string, value?: string, link?: RouteLocationRaw][] = [
    [filterNames.business_key, n.business_key, { path: '/search', query: { q: n.business_key } }],
    [t.application, applicationName(n.application)],
    [words.channel, n.channels.map((channel) => channelNames[channel]).join(n.routing?.mode ? ' → ' : ' · ')],
    [words.topic, n.topic],
    [filterNames.template, n.template && n.template + t.version(n.template_version ?? 1), templatePath(n.template)],
    [t.priority, priorityNames[n.priority]],
    [t.accepted, formatTime(n.created_at)],
    [t.sendAt, formatTime(n.send_at)],
    [t.expires, formatTime(n.expires_at)],
    [t.idempotency, n.idempotency_key],
    [t.ordering, n.ordering_key],
    [filterNames.notification, n.id],
  ]
  return all.filter(([, value]) => value)
})
</script>

<template>
  <dl>
    <div v-for="[label, value, link] in facts" :key="label">
      <dt class="muted">{{ label }}</dt>
      <dd>
        <RouterLink v-if="link" :to="link">{{ value }}</RouterLink>
        <template v-else>{{ value }}</template>
      </dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
  gap: 12px 16px;
  overflow-wrap: anywhere;
}
dt {
  font-size: 12.5px;
}
</style>
