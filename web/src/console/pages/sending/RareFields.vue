<script setup lang="ts">
import { ElCheckbox, ElFormItem } from 'element-plus'
import { computed } from 'vue'
import DurationField from '../../components/DurationField.vue'
import JsonInput from '../../components/JsonInput.vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { channelNames } from '../../lib/names'
import { texts } from '../../lib/text'
import { priorityNames, channelsOf, type Message } from './message'

const message = defineModel<Message>({ required: true })

const t = texts(
  {
    from: 'Shown as from',
    source: 'Business area',
    priority: 'Priority',
    routing: 'Use the channels',
    modes: { all: 'All at once', first: 'In order, until one works', escalate: 'In order, until it is read' },
    wait: 'Wait before the next',
    sensitive: 'Sensitive: store the text encrypted, and never show it in the console',
    data: 'Data for the receiving application',
    options: 'All channel options',
  },
  {
    from: '显示的发送人',
    source: '业务来源',
    priority: '优先级',
    routing: '多渠道策略',
    modes: { all: '同时发送', first: '依次尝试，成功即止', escalate: '依次升级，已读即止' },
    wait: '每步间隔',
    sensitive: '敏感内容：加密存储，控制台不再显示',
    data: '附带给接收端的数据',
    options: '全部渠道选项',
  },
)

const order = computed(() => channelsOf(message.value).map((channel) => channelNames[channel]))
const mode = computed({
  get: () => message.value.routing?.mode ?? 'all',
  set: (mode) => (message.value.routing = mode === 'all' ? undefined : { mode, wait: mode === 'escalate' ? ['10m'] : undefined }),
})

function setWait(step: number, wait = '') {
  message.value.routing = { ...message.value.routing, wait: message.value.routing?.wait?.with(step, wait) }
}
</script>

<template>
  <div class="fields">
    <TextField v-model="message.from" :label="t.from" />
    <TextField v-model="message.source" :label="t.source" />
    <SelectField v-model="message.priority" :label="t.priority" :names="priorityNames" default="normal" />
    <slot />
  </div>
  <div v-if="order.length > 1 || mode !== 'all'" class="fields">
    <SelectField v-model="mode" :label="t.routing" :names="t.modes" :hint="mode === 'all' ? undefined : order.join(' → ')" />
    <DurationField
      v-for="(wait, step) in message.routing?.wait"
      :key="step"
      :label="t.wait"
      :model-value="wait"
      @update:model-value="setWait(step, $event)"
    />
  </div>
  <ElFormItem>
    <ElCheckbox :model-value="message.sensitive" class="long" @update:model-value="message.sensitive = !!$event || undefined">
      {{ t.sensitive }}
    </ElCheckbox>
  </ElFormItem>
  <ElFormItem v-if="message.template === undefined" :label="t.data">
    <JsonInput v-model="message.data" :rows="2" placeholder='{"order_no": "PO-7"}' />
  </ElFormItem>
  <ElFormItem :label="t.options">
    <JsonInput v-model="message.options" :rows="2" placeholder='{"email": {"reply_to": "service@example.com"}}' />
  </ElFormItem>
</template>

<style scoped>
.long {
  height: auto;
  white-space: normal;
}
.long :deep(.el-checkbox__label) {
  line-height: 1.5;
}
</style>
