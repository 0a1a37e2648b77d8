<!-- Why a provider is not in use, and what ends that. -->
<script setup lang="ts">
import TimeText from '../../components/TimeText.vue'
import { texts } from '../../lib/text'
import CauseText from './CauseText.vue'
import { health, type Provider } from './providers'

defineProps<{ provider: Provider }>()

const t = texts(
  {
    unusable: 'The server cannot read this provider’s settings. An admin must enter them again.',
    manual: 'It stays paused until somebody resumes it.',
    automatic: 'It resumes by itself once a try succeeds, and also after an edit or an accepted test.',
    meanwhile: 'Meanwhile its deliveries go to the rest of its group, or wait without using up attempts.',
    since: 'Paused',
    probe: 'Next try',
    whenDue: 'with the next delivery',
    held: 'It has asked for a rest, until',
  },
  {
    unusable: '服务器无法读取该服务商的配置，请管理员重新填写。',
    manual: '手动恢复之前将一直暂停。',
    automatic: '探测成功后将自动恢复；修改配置或测试发送成功也会恢复。',
    meanwhile: '在此期间，消息改由同组其他服务商发送，或排队等待且不消耗重试次数。',
    since: '暂停于',
    probe: '下次探测',
    whenDue: '有待发消息时',
    held: '服务商要求暂缓调用，直到',
  },
)
</script>

<template>
  <p v-if="!provider.channel" class="note bad">{{ t.unusable }}</p>
  <div v-else-if="provider.paused" class="note pause" :class="health(provider).tone">
    <template v-if="provider.state.pause === 'manual'">
      <strong v-if="provider.state.message">{{ provider.state.message }}</strong>
      <p>{{ t.manual }} {{ t.meanwhile }}</p>
    </template>
    <template v-else>
      <CauseText :explanation="provider.explanation" :code="provider.state.code" :message="provider.state.message" />
      <p>{{ t.automatic }} {{ t.meanwhile }}</p>
    </template>
    <p class="muted">
      {{ t.since }} <TimeText :time="provider.state.paused_at" />
      <template v-if="provider.state.pause !== 'manual' && provider.state.probe_at">
        · {{ t.probe }}
        <TimeText
          v-if="provider.state.pause === 'outage' || Date.parse(provider.state.probe_at) > Date.now()"
          :time="provider.state.probe_at"
        />
        <template v-else>{{ t.whenDue }}</template>
      </template>
    </p>
  </div>
  <p v-else-if="provider.state.held_until" class="note warn">{{ t.held }} <TimeText :time="provider.state.held_until" /></p>
</template>

<style scoped>
.pause {
  display: grid;
  gap: 4px;
}
</style>
