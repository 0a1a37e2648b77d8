<!-- What to do about a cause, and whether its provider would take a replay now. -->
<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink } from 'vue-router'
import TimeText from '../../components/TimeText.vue'
import { providerPath } from '../../lib/paths'
import { language, texts } from '../../lib/text'
import { useProviders } from '../providers/providers'
import { advice } from '../targets/target'
import type { Cause } from './cause'

const props = defineProps<{ cause: Cause }>()

const t = texts(
  {
    remedy: 'What to do:',
    paused: {
      manual: 'was paused by hand',
      outage: 'paused itself after an outage',
      blocked: 'paused itself because it refuses our calls',
    },
    stop: '.',
    waits: 'Replays wait until it resumes, unless another provider takes them.',
  },
  {
    remedy: '处理建议：',
    paused: { manual: '已被手动暂停', outage: '因故障已自动暂停', blocked: '因调用被拒已自动暂停' },
    stop: '。',
    waits: '重发会等到它恢复，除非改由其他服务商发送。',
  },
)

const providers = useProviders()
const provider = computed(() => providers.data?.items.find(({ name }) => name === props.cause.provider))
</script>

<template>
  <p>
    <span class="muted">{{ t.remedy }}</span> {{ advice(cause).remedy }}
  </p>
  <p v-if="provider?.state.pause" class="note warn">
    <RouterLink :to="providerPath(provider.name)">{{ provider.name }}</RouterLink>
    {{ t.paused[provider.state.pause] }} (<TimeText :time="provider.state.paused_at" ago />){{ t.stop }}
    {{ provider.explanation?.[language].meaning }} {{ t.waits }}
  </p>
</template>
