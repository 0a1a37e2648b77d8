<!-- Asks the server, as a message is written, whom it would reach and what they would see. -->
<script setup lang="ts">
import { computed } from 'vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { channelNames } from '../../lib/names'
import { useSettled } from '../../lib/settled'
import { texts } from '../../lib/text'
import AudienceSize from './AudienceSize.vue'
import { channelsOf, type Message } from './message'
import MessageSample from './MessageSample.vue'
import PreviewFault from './PreviewFault.vue'

const props = defineProps<{ message: Message }>()

const t = texts(
  {
    size: 'Audience size',
    preview: 'Preview',
    nobody: 'Pick stations or recipients to see how many it reaches, and what they will see.',
    rules: 'By the directory as it is now. Opt-outs, caps and quiet hours may still hold some back.',
    unwritten: '(No text yet)',
    recipient: (id: string) => `for recipient ${id}`,
    station: (id: string) => `for station ${id}`,
    unrendered: 'The template cannot be filled in for this recipient, so their message would fail.',
  },
  {
    size: '发送规模',
    preview: '预览',
    nobody: '选择服务站或接收人后，这里会显示发送规模和效果预览。',
    rules: '按当前通讯录估算；退订、频控和免打扰规则仍可能拦下一部分。',
    unwritten: '（尚未填写内容）',
    recipient: (id) => `接收人 ${id}`,
    station: (id) => `服务站 ${id}`,
    unrendered: '模板无法为该接收人生成内容，这条消息将发送失败。',
  },
)

// The size is wanted before any text is written.
const body = useSettled<Message>(() => {
  const { title, body, template } = props.message
  return title || body || template ? props.message : { ...props.message, title: t.unwritten }
})
// Only these can go to nobody in particular.
const unaddressed = computed(() => channelsOf(body.value).every((c) => c === 'mq' || c === 'webhook' || c === 'wechat'))
const addressed = computed(() => unaddressed.value || Object.values(body.value.to ?? {}).some((ids) => ids?.length))
const preview = useData(
  () => ['send-preview', JSON.stringify(body.value)],
  () => api.POST('/v1/notifications/preview', { body: body.value }),
  { keep: true, when: () => addressed.value },
)
const shown = computed(() => (addressed.value && !preview.error ? preview.data : undefined))
</script>

<template>
  <section class="card stack" :aria-label="t.size">
    <h2>{{ t.size }}</h2>
    <template v-if="shown">
      <AudienceSize :preview="shown" :routing="body.routing" aria-live="polite" />
      <p class="hint">{{ t.rules }}</p>
    </template>
    <PreviewFault v-else-if="addressed && preview.error" :error="preview.error" />
    <p v-else class="muted">{{ t.nobody }}</p>
  </section>
  <section v-if="shown" class="card stack" :aria-label="t.preview" tabindex="0">
    <h2>{{ t.preview }}</h2>
    <div v-for="{ channel, provider, sample } in shown.channels" :key="channel" class="stack channel">
      <div class="row">
        <h3>{{ channelNames[channel] }}</h3>
        <span v-if="provider" class="muted">{{ provider }}</span>
        <span class="muted whom">{{
          sample.recipient ? t.recipient(sample.recipient) : sample.station ? t.station(sample.station) : ''
        }}</span>
      </div>
      <MessageSample v-if="sample.message" :channel="channel" :message="sample.message" />
      <p v-else class="note warn">
        {{ t.unrendered }} <small lang="en">{{ sample.detail }}</small>
      </p>
    </div>
  </section>
</template>

<style scoped>
.card {
  gap: 12px;
}
.channel {
  gap: 6px;
}
.whom {
  margin-left: auto;
  font-size: 12.5px;
  overflow-wrap: anywhere;
}
</style>
