<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup } from 'element-plus'
import { computed } from 'vue'
import ErrorNote from '../../components/ErrorNote.vue'
import { channelNames, channels, type Channel } from '../../lib/names'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { carriersOf, useProviders } from '../providers/providers'
import { channelsOf, type Message, type OutsideChannel } from './message'
import ProviderFields from './ProviderFields.vue'

const message = defineModel<Message>({ required: true })

const t = texts(
  {
    channels: 'Channels',
    others: 'Other channels appear here once an admin has added a provider for them.',
  },
  { channels: '发送渠道', others: '管理员添加服务商后，才能使用其他渠道。' },
)

const providers = useProviders()
const chosen = computed(() => channelsOf(message.value))
// Publishing to a queue takes a scope that only admins have.
const usable = (c: Channel) => c === 'inbox' || (carriersOf(c, providers.data?.items).length > 0 && (c !== 'mq' || can('admin')))
const offered = computed(() => channels.filter((c) => usable(c) || chosen.value.includes(c)))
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
  <p v-if="providers.ready && offered.length === 1" class="hint">{{ t.others }}</p>
  <ErrorNote :error="providers.error" />
  <ProviderFields
    v-for="channel in outside"
    :key="channel"
    :channel="channel"
    :templated="message.template !== undefined"
    :model-value="message.options?.[channel]"
    routed
    @update:model-value="setOptions(channel, $event)"
  />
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
