<script setup lang="ts">
import { computed } from 'vue'
import CopyText from '../../components/CopyText.vue'
import { base } from '../../lib/api'
import { texts } from '../../lib/text'
import type { Provider } from './providers'

const props = defineProps<{ provider: Provider }>()

const t = texts(
  {
    title: 'Receipts',
    byToken:
      'To learn what was delivered, enter this as the status callback in the provider’s console, with the receipt token in place of TOKEN.',
    signed: 'To learn what was delivered, enter this as the server URL in the account’s console, and choose safe mode.',
    reach: 'The provider must be able to reach it, so use this server’s public address.',
    off: 'Receipts are refused until the settings have a token.',
  },
  {
    title: '回执',
    byToken: '如需获知送达结果，请在服务商控制台将此地址设为状态回调，并把 TOKEN 换成回执令牌。',
    signed: '如需获知送达结果，请在公众号“服务器配置”中填写此地址，并选择安全模式。',
    reach: '该地址须能被服务商访问，请使用本服务的公网地址。',
    off: '尚未配置令牌，回执将被拒收。',
  },
)

const byToken = props.provider.channel === 'sms'
const url = `${base}v1/receipts/${encodeURIComponent(props.provider.name)}${byToken ? '?token=TOKEN' : ''}`
const on = computed(() => props.provider.hidden?.includes(byToken ? 'receipt_token' : 'token'))
</script>

<template>
  <section class="card stack">
    <h2>{{ t.title }}</h2>
    <p v-if="!on" class="note warn">{{ t.off }}</p>
    <CopyText :text="url" />
    <p class="muted">{{ byToken ? t.byToken : t.signed }} {{ t.reach }}</p>
  </section>
</template>
