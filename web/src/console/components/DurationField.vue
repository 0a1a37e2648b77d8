<!-- A duration of the API's, such as "24h", as a number and a unit. -->
<script setup lang="ts">
import { ElFormItem, ElInput, ElOption, ElSelect } from 'element-plus'
import { ref, watch } from 'vue'
import { parseDuration } from '../lib/format'
import { texts } from '../lib/text'

defineOptions({ inheritAttrs: false })
defineProps<{ label: string; hint?: string }>()
const model = defineModel<string>()

const seconds = { day: 86_400, hour: 3600, minute: 60, second: 1 }
type Unit = keyof typeof seconds
const t = texts(
  { unit: 'Unit', units: { day: 'days', hour: 'hours', minute: 'minutes', second: 'seconds' } },
  { unit: '单位', units: { day: '天', hour: '小时', minute: '分钟', second: '秒' } },
)

const amount = ref('')
const unit = ref<Unit>('hour')
const entered = () => (amount.value ? `${Math.round(Number(amount.value) * seconds[unit.value])}s` : undefined)
const report = () => (model.value = entered())

watch(
  model,
  (duration) => {
    if ((duration || undefined) === entered()) return
    const total = parseDuration(duration ?? '') / 1000
    if (total) unit.value = (Object.keys(seconds) as Unit[]).find((name) => total % seconds[name] === 0) ?? 'second'
    amount.value = total ? String(total / seconds[unit.value]) : ''
  },
  { immediate: true },
)
</script>

<template>
  <ElFormItem :label="label">
    <div class="duration">
      <ElInput v-bind="$attrs" v-model="amount" type="number" min="0" step="any" :aria-label="label" @input="report" />
      <ElSelect v-model="unit" :aria-label="t.unit" @change="report">
        <ElOption v-for="(name, value) in t.units" :key="value" :value="value" :label="name" />
      </ElSelect>
    </div>
    <p v-if="hint" class="hint">{{ hint }}</p>
  </ElFormItem>
</template>

<style scoped>
.duration {
  display: grid;
  grid-template-columns: minmax(0, 1fr) 7.5em;
  gap: 8px;
  width: 100%;
}
</style>
