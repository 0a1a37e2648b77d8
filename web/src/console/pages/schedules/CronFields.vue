<!-- Chooses when a schedule is due, within a grid of fields. An expression that is not touched stays as it was written. -->
<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup, ElFormItem, ElInput } from 'element-plus'
import { reactive, watch } from 'vue'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import DurationField from '../../components/DurationField.vue'
import { texts } from '../../lib/text'
import { toCron, toPattern, week, weekdayName } from './cron'

const cron = defineModel<string>()

const t = texts(
  {
    repeat: 'Repeat',
    modes: { daily: 'Daily', weekly: 'Weekly', monthly: 'Monthly', interval: 'Interval', custom: 'Cron' },
    time: 'Time of day',
    weekdays: 'Days of the week',
    day: 'Day of the month',
    shortMonths: 'Months without this day are left out.',
    interval: 'Every',
    custom: 'Cron expression',
    customHint: 'Minute, hour, day of month, month, day of week. “*/15 8-18 * * 1-5” is every 15 minutes in working hours.',
  },
  {
    repeat: '重复方式',
    modes: { daily: '每天', weekly: '每周', monthly: '每月', interval: '固定间隔', custom: 'Cron' },
    time: '时刻',
    weekdays: '星期',
    day: '每月几号',
    shortMonths: '没有这一天的月份不会执行。',
    interval: '间隔',
    custom: 'Cron 表达式',
    customHint: '依次为分、时、日、月、星期。例如“*/15 8-18 * * 1-5”表示工作时间内每 15 分钟一次。',
  },
)

const pattern = reactive(toPattern(cron.value ?? ''))
watch(
  () => toCron(pattern),
  (next) => {
    cron.value = next
    if (pattern.mode !== 'custom') pattern.custom = next
  },
)
</script>

<template>
  <ElFormItem class="whole"><ChoiceButtons v-model="pattern.mode" :label="t.repeat" :names="t.modes" /></ElFormItem>
  <ElFormItem v-if="pattern.mode === 'weekly'" class="whole">
    <ElCheckboxGroup v-model="pattern.weekdays" :aria-label="t.weekdays" :min="1">
      <ElCheckbox v-for="day in week" :key="day" :value="day">{{ weekdayName(day) }}</ElCheckbox>
    </ElCheckboxGroup>
  </ElFormItem>
  <ElFormItem v-if="pattern.mode === 'custom'" :label="t.custom" class="whole">
    <ElInput v-model="pattern.custom" class="code" required />
    <p class="hint">{{ t.customHint }}</p>
  </ElFormItem>
  <ElFormItem v-if="pattern.mode === 'monthly'" :label="t.day">
    <ElInput v-model="pattern.day" type="number" min="1" max="31" required />
    <p v-if="Number(pattern.day) > 28" class="hint">{{ t.shortMonths }}</p>
  </ElFormItem>
  <DurationField v-if="pattern.mode === 'interval'" v-model="pattern.interval" :label="t.interval" required />
  <ElFormItem v-else-if="pattern.mode !== 'custom'" :label="t.time"
    ><ElInput v-model="pattern.time" type="time" required
  /></ElFormItem>
</template>

<style scoped>
.whole {
  grid-column: 1 / -1;
}
.el-checkbox {
  margin-right: 18px;
}
</style>
