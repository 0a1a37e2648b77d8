<!-- Adds addresses to the list or removes them. Those that are refused stay in the form, each with why. -->
<script setup lang="ts">
import { ElMessage } from 'element-plus'
import { computed, ref } from 'vue'
import { ApiError, type Schemas } from '@/api'
import FormDialog from '../../../components/FormDialog.vue'
import SelectField from '../../../components/SelectField.vue'
import TextField from '../../../components/TextField.vue'
import { api } from '../../../lib/api'
import { useAction } from '../../../lib/data'
import { errorText } from '../../../lib/errors'
import { formatNumber, plural } from '../../../lib/format'
import { channelNames, words, type Channel } from '../../../lib/names'
import { texts } from '../../../lib/text'
import { addressedChannelNames } from '../names'

const props = defineProps<{ mode: 'add' | 'remove'; entry?: Schemas['Suppression'] }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    add: {
      title: 'Add to the suppression list',
      button: 'Add',
      reason: 'Shown in the list, such as “replied TD”.',
      done: (n: number) => `${plural(n, 'address', 'addresses')} added`,
    },
    remove: {
      title: 'Remove from the suppression list',
      button: 'Remove',
      reason: 'For the audit log. These addresses will get messages again.',
      done: (n: number) => `${plural(n, 'address', 'addresses')} removed`,
    },
    addresses: 'Addresses',
    hint: 'One on each line, up to 1,000. A column from a spreadsheet can be pasted.',
    refused: (done: string, n: number) => `${done}. ${formatNumber(n)} refused, and left above to correct:`,
    unlisted: 'Not on this channel’s list',
    noPhone: 'Not a phone number. A foreign one needs + and its country code',
    noEmail: 'Not an e-mail address',
  },
  {
    add: {
      title: '添加到禁发名单',
      button: '添加',
      reason: '显示在名单中，例如“回复 TD 退订”。',
      done: (n) => `已添加 ${formatNumber(n)} 个地址`,
    },
    remove: {
      title: '从禁发名单移除',
      button: '移除',
      reason: '记入审计日志。移除后，这些地址会重新收到消息。',
      done: (n) => `已移除 ${formatNumber(n)} 个地址`,
    },
    addresses: '地址',
    hint: '每行一个，最多 1,000 个，可直接粘贴表格中的一列。',
    refused: (done, n) => `${done}。以下 ${formatNumber(n)} 个未成功，已留在上方供修改：`,
    unlisted: '不在该渠道的名单中',
    noPhone: '不是有效的电话号码，境外号码请加上 + 和国家代码',
    noEmail: '不是有效的邮箱地址',
  },
)
const verb = t[props.mode]

const channel = ref<Channel>(props.entry?.channel ?? 'sms')
const typed = ref(props.entry?.address.toString())
const reason = ref<string>()
const outcome = ref<{ done: number; refused: { address: string; why: string }[] }>()

// A listed address goes as it is, since blanks can be part of one.
const addresses = computed(() =>
  props.entry ? [String(props.entry.address)] : [...new Set(typed.value?.split('\n').map((line) => line.trim()))].filter(Boolean),
)

function why({ status, code, detail, field }: Schemas['Problem']): string {
  if (code === 'not_found') return t.unlisted
  if (code === 'invalid_value' && field?.endsWith('address')) {
    if (channel.value === 'sms') return t.noPhone
    if (channel.value === 'email') return t.noEmail
  }
  return errorText(new ApiError(status, code, detail))
}

const change = useAction(
  (sent: string[]) => {
    const items = sent.map((address) => ({ channel: channel.value, address, reason: reason.value }))
    outcome.value = undefined
    return api.POST(props.mode === 'add' ? '/v1/suppressions' : '/v1/suppressions/remove', { body: { items } })
  },
  {
    inline: true,
    then({ items }, sent) {
      const refused = items.flatMap(({ error }, i) => (error ? [{ address: sent[i] ?? '', why: why(error) }] : []))
      if (refused.length === 0) {
        ElMessage.success(verb.done(sent.length))
        return emit('close')
      }
      outcome.value = { done: sent.length - refused.length, refused }
      typed.value = refused.map(({ address }) => address).join('\n')
    },
  },
)
</script>

<template>
  <FormDialog
    :title="verb.title"
    :action="change"
    :submit-label="verb.button"
    :disabled="addresses.length === 0"
    @submit="change.run(addresses)"
    @close="emit('close')"
  >
    <p v-if="entry" class="listed">
      <code>{{ entry.address }}</code> <span class="muted">· {{ channelNames[entry.channel] }}</span>
    </p>
    <template v-else>
      <SelectField v-model="channel" :label="words.channel" :names="addressedChannelNames as Record<Channel, string>" />
      <TextField v-model="typed" :label="t.addresses" :hint="t.hint" :rows="4" class="code" spellcheck="false" />
    </template>
    <TextField v-model="reason" :label="words.reason" :hint="verb.reason" maxlength="500" />
    <div v-if="outcome" class="note warn" role="alert">
      {{ t.refused(verb.done(outcome.done), outcome.refused.length) }}
      <ul tabindex="0">
        <li v-for="refusal in outcome.refused" :key="refusal.address">
          <code>{{ refusal.address }}</code> – {{ refusal.why }}
        </li>
      </ul>
    </div>
  </FormDialog>
</template>

<style scoped>
.listed {
  margin-bottom: 16px;
}
ul {
  max-height: 12em;
  margin: 6px 0 0;
  padding-left: 20px;
  overflow-y: auto;
}
</style>
