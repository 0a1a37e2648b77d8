<!-- One message, as a channel would show it. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { valueText } from '../../lib/json'
import type { Channel } from '../../lib/names'
import { texts } from '../../lib/text'

const props = defineProps<{ channel: Channel; message: Schemas['Previewed'] }>()

const t = texts(
  { approved: 'The wording is that of the approved template.', image: '[image]', empty: 'No text' },
  { approved: '实际文案以服务商已审核的模板为准。', image: '[图片]', empty: '没有文字内容' },
)

const choice = computed(() => (props.channel === 'inbox' ? undefined : props.message.options?.[props.channel]))
const approved = computed(() => Object.entries(choice.value?.templates ?? {}))
const payload = computed(() => {
  const { mq, im } = props.message.options ?? {}
  return props.channel === 'mq' ? mq?.payload : props.channel === 'im' ? im?.custom : undefined
})

// The server has sanitised it. But the console loads no images from elsewhere, and a link must not cost the form.
const html = computed(() => {
  if (!props.message.html || !['inbox', 'email', 'wechat'].includes(props.channel)) return undefined
  const { body } = new DOMParser().parseFromString(props.message.html, 'text/html')
  for (const image of body.querySelectorAll('img')) image.replaceWith(t.image)
  for (const link of body.querySelectorAll('a')) Object.assign(link, { target: '_blank', rel: 'noreferrer' })
  return body.innerHTML
})
</script>

<template>
  <div class="sample">
    <template v-if="approved.length">
      <div v-for="[provider, id] in approved" :key="provider">
        <strong class="mono">{{ valueText(id) }}</strong> <span class="muted">{{ provider }}</span>
      </div>
      <dl v-if="choice?.params" class="facts">
        <template v-for="(value, name) in choice.params" :key="name">
          <dt>{{ name }}</dt>
          <dd>{{ valueText(value) }}</dd>
        </template>
      </dl>
      <p class="hint">{{ t.approved }}</p>
    </template>
    <pre v-else-if="payload">{{ JSON.stringify(payload, null, 2) }}</pre>
    <template v-else>
      <strong v-if="message.title">{{ message.title }}</strong>
      <!-- eslint-disable-next-line vue/no-v-html -->
      <div v-if="html" class="markup" v-html="html" />
      <p v-else-if="message.body" class="plain">{{ message.format === 'text' ? message.body : message.plain }}</p>
      <p v-else-if="!message.title" class="muted">{{ t.empty }}</p>
      <p v-if="message.url" class="mono muted">{{ message.url }}</p>
    </template>
  </div>
</template>

<style scoped>
.sample {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
  padding: 12px 14px;
  border-radius: 4px 12px 12px;
  background: var(--sunken);
  overflow-wrap: anywhere;
}
.plain {
  white-space: pre-wrap;
}
pre {
  padding: 0;
}
.markup {
  display: grid;
  gap: 6px;
  overflow-x: auto;
}
.markup > :deep(*) {
  margin-block: 0;
}
.markup :deep(:is(td, th)) {
  padding: 2px 8px;
  border: 1px solid var(--edge);
}
.markup :deep(table) {
  border-collapse: collapse;
}
</style>
