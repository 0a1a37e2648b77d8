<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup, ElFormItem } from 'element-plus'
import { computed } from 'vue'
import type { Schemas } from '@/api'
import AudiencePicker from '../../components/AudiencePicker.vue'
import SelectField from '../../components/SelectField.vue'
import { channelNames, channels, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import type { OutsideChannel } from '../sending/message'
import ProviderFields from '../sending/ProviderFields.vue'

const route = defineModel<Schemas['AlertRoute']>({ required: true })

const t = texts(
  {
    severity: 'Told of',
    severities: { warning: 'Every alert', critical: 'Only critical alerts' },
    channels: 'Channels',
    params: '{{kind}}, {{subject}}, {{severity}} and {{state}} are filled in.',
    inbox: 'Recipients and stations always get it in their inbox too.',
  },
  {
    severity: '告警级别',
    severities: { warning: '全部告警', critical: '仅严重告警' },
    channels: '渠道',
    params: '可使用 {{kind}}、{{subject}}、{{severity}} 和 {{state}}。',
    inbox: '接收人和服务站总会同时收到站内信。',
  },
)

const isOutside = (channel: Channel): channel is OutsideChannel => channel !== 'inbox'

const chosen = computed({
  get: () => route.value.channels ?? [],
  set(next) {
    // The options of a channel that is not used could be neither seen nor mended.
    const options = Object.entries(route.value.options ?? {}).filter(([channel]) => next.includes(channel as Channel))
    route.value = { ...route.value, channels: next, options: Object.fromEntries(options) }
  },
})
</script>

<template>
  <div class="halves">
    <div>
      <SelectField v-model="route.severity" :label="t.severity" :names="t.severities" default="warning" />
      <AudiencePicker v-model="route.to" :phones="chosen.includes('sms')" :emails="chosen.includes('email')" />
    </div>
    <div>
      <ElFormItem :label="t.channels">
        <ElCheckboxGroup v-model="chosen">
          <ElCheckbox v-for="channel in channels.filter(isOutside)" :key="channel" :value="channel">
            {{ channelNames[channel] }}
          </ElCheckbox>
        </ElCheckboxGroup>
        <p class="hint">{{ t.inbox }}</p>
      </ElFormItem>
      <ProviderFields
        v-for="channel in chosen.filter(isOutside)"
        :key="channel"
        :channel="channel"
        :params-hint="t.params"
        routed
        :model-value="route.options?.[channel] ?? {}"
        @update:model-value="route.options = { ...route.options, [channel]: $event }"
      />
    </div>
  </div>
</template>
