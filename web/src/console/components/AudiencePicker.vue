<!-- Edits a send's `to`. It has labels of its own, so it goes into a form without an ElFormItem. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { texts } from '../lib/text'
import MemberList from './audience/MemberList.vue'

type Kind = keyof Schemas['Audience']

/** Bare phones and e-mail addresses are offered where asked for, and wherever the audience has some. */
const props = defineProps<{ phones?: boolean; emails?: boolean }>()
const model = defineModel<Schemas['Audience']>()

const labels = texts<Record<Kind, string>>(
  { stations: 'Stations', recipients: 'Recipients', phones: 'Other phone numbers', emails: 'Other e-mail addresses' },
  { stations: '服务站', recipients: '接收人', phones: '其他手机号', emails: '其他邮箱' },
)

const kinds = computed<Kind[]>(() => [
  'stations',
  'recipients',
  ...(['phones', 'emails'] as const).filter((kind) => props[kind] || model.value?.[kind]?.length),
])
</script>

<template>
  <div class="stack audience">
    <MemberList
      v-for="kind in kinds"
      :key="kind"
      :kind="kind"
      :label="labels[kind]"
      :model-value="model?.[kind]"
      @update:model-value="model = { ...model, [kind]: $event }"
    />
  </div>
</template>

<style scoped>
.audience {
  width: 100%;
  margin-bottom: 16px;
}
</style>
