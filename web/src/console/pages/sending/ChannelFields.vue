<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup } from 'element-plus'
import { computed } from 'vue'
import ErrorNote from '../../components/ErrorNote.vue'
import TextField from '../../components/TextField.vue'
import { channelNames, channels, type Channel } from '../../lib/names'
import { texts } from '../../lib/text'
import { channelsOf, useProviders, type Message, type OutsideChannel } from './message'
import ProviderFields from './ProviderFields.vue'

const message = defineModel<Message>({ required: true })

const t = texts(
  {
    channels: 'Channels',
    others: 'Other channels appear here once an admin has added a provider for them.',
    routingKey: 'Routing key',
  },
  { channels: '发送渠道', others: '管理员添加服务商后，才能使用其他渠道。', routingKey: '路由键' },
)

const providers = useProviders()
const chosen = computed(() => channelsOf(message.value))
const offered = computed(() => channels.filter((c) => providers.usable().includes(c) || chosen.value.includes(c)))
const outside = computed(() => chosen.value.filter((c) => c !== 'inbox'))

function setOptions(channel: OutsideChannel, options?: object) {
  message.value.options = { ...message.value.options, [channel]: options }
}
</script>

<template>
  <ElCheckboxGroup
    :model-value="chosen"
    :aria-label="t.channels"
    class="channels"
    @update:model-value="message.channels = $event as Channel[]"
  >
    <ElCheckbox v-for="channel in offered" :key="channel" :value="channel" border>{{ channelNames[channel] }}</ElCheckbox>
  </ElCheckboxGroup>
  <p v-if="providers.source.ready && offered.length === 1" class="hint">{{ t.others }}</p>
  <ErrorNote :error="providers.source.error" />
  <ProviderFields
    v-for="channel in outside"
    :key="channel"
    :channel="channel"
    :templated="message.template !== undefined"
    :model-value="message.options?.[channel]"
    @update:model-value="setOptions(channel, $event)"
  >
    <template v-if="channel === 'mq'" #default>
      <TextField
        :label="t.routingKey"
        :model-value="message.options?.mq?.routing_key"
        @update:model-value="setOptions('mq', { ...message.options?.mq, routing_key: $event })"
      />
    </template>
  </ProviderFields>
</template>

<style scoped>
.channels {
  display: flex;
  flex-wrap: wrap;
  gap: 8px;
  margin-bottom: 16px;
}
.channels .el-checkbox {
  margin: 0;
  padding-inline: 9px;
}
.hint {
  margin: -8px 0 16px;
}
</style>
