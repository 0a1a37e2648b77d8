<script setup lang="ts">
import { ElCheckbox, ElFormItem, ElInput } from 'element-plus'
import type { Schemas } from '@/api'
import { texts } from '../../lib/text'
import { terms, timezones } from './names'
import SuggestField from './SuggestField.vue'

defineProps<{ label: string; hint: string }>()
const hours = defineModel<Schemas['QuietHours']>()

const t = texts({ from: 'From', to: 'Until', own: 'The recipient’s' }, { from: '开始', to: '结束', own: '接收人所在时区' })

let last = hours.value ?? { from: '22:00', to: '08:00' }
function toggle(on: unknown) {
  last = hours.value ?? last
  hours.value = on ? last : undefined
}
</script>

<template>
  <ElFormItem>
    <ElCheckbox :model-value="!!hours" @change="toggle">{{ label }}</ElCheckbox>
    <p class="hint">{{ hint }}</p>
  </ElFormItem>
  <div v-if="hours" class="fields">
    <ElFormItem :label="t.from"><ElInput v-model="hours.from" type="time" required /></ElFormItem>
    <ElFormItem :label="t.to"><ElInput v-model="hours.to" type="time" required /></ElFormItem>
    <SuggestField v-model="hours.timezone" :label="terms.timezone" :choices="timezones" :placeholder="t.own" />
  </div>
</template>
