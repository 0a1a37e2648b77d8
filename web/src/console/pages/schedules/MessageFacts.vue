<!-- A stored send, to read. -->
<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import FoldedSection from '../../components/FoldedSection.vue'
import { formatNumber } from '../../lib/format'
import { valueText } from '../../lib/json'
import { channelNames, words } from '../../lib/names'
import { templatePath } from '../../lib/paths'
import { texts } from '../../lib/text'
import { channelsOf, fieldNames, type Message } from '../sending/message'

const props = defineProps<{ message: Message }>()

const t = texts(
  { phones: 'Phone', emails: 'E-mail', all: (n: number) => `… (${formatNumber(n)} in all)`, json: 'As JSON' },
  { phones: '手机号', emails: '邮箱', all: (n) => `…（共 ${formatNumber(n)} 个）`, json: '查看 JSON' },
)

const shownIds = 10
const some = (ids: unknown[] = []) =>
  ids.slice(0, shownIds).map(valueText).join(', ') + (ids.length > shownIds ? t.all(ids.length) : '')

const facts = computed(() => {
  const { to, title, body, url, topic, business_key } = props.message
  return [
    [words.station, some(to?.stations ?? [])],
    [words.recipient, some(to?.recipients ?? [])],
    [t.phones, some(to?.phones ?? [])],
    [t.emails, some(to?.emails ?? [])],
    [words.channel, some(channelsOf(props.message).map((channel) => channelNames[channel]))],
    [fieldNames.title, title],
    [fieldNames.body, body],
    [fieldNames.url, url],
    [words.topic, valueText(topic)],
    [fieldNames.orderNumber, valueText(business_key)],
  ].filter(([, value]) => value)
})
const template = computed(() => valueText(props.message.template))
</script>

<template>
  <dl class="facts">
    <template v-for="[label, value] in facts" :key="label">
      <dt>{{ label }}</dt>
      <dd>{{ value }}</dd>
    </template>
    <template v-if="template">
      <dt>{{ fieldNames.template }}</dt>
      <dd>
        <RouterLink :to="templatePath(template)">{{ template }}</RouterLink>
      </dd>
    </template>
  </dl>
  <FoldedSection :title="t.json">
    <pre>{{ JSON.stringify(message, null, 2) }}</pre>
  </FoldedSection>
</template>

<style scoped>
dd {
  white-space: pre-wrap;
}
</style>
