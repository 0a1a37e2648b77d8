<!-- Edits one of the deployment's rules. -->
<script setup lang="ts">
import { ElCheckbox, ElFormItem, ElInput } from 'element-plus'
import { ref, watch } from 'vue'
import type { Schemas } from '@/api'
import DurationField from '../../../components/DurationField.vue'
import FormDialog from '../../../components/FormDialog.vue'
import { texts } from '../../../lib/text'
import ChannelTopicFields from '../ChannelTopicFields.vue'
import { rulesEntry } from '../entries'
import { terms } from '../names'
import QuietHoursFields from '../QuietHoursFields.vue'
import RowsField from '../RowsField.vue'
import { useForm } from '../save'

const props = defineProps<{ start: Schemas['Rules']; part: keyof Schemas['Rules'] }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    quiet: 'Hold messages during quiet hours',
    quietHint: 'For everybody who has no hours of their own. For a night, let them end earlier than they begin.',
    cap: 'Caps',
    capHint: `A message must fit under every cap, and each channel is counted by itself. A cap on all topics spares high priority and mandatory topics; one that names a topic spares nothing. ${terms.personalChannelsAre}`,
    addCap: 'Add a cap',
    limit: 'At most (messages)',
    per: 'In any',
    drop: 'Skip identical messages',
    window: 'Skip for',
    windowHint: 'From 1 second to 31 days.',
  },
  {
    quiet: '开启免打扰时段',
    quietHint: '适用于没有单独设置时段的接收人。结束时间早于开始时间表示跨夜。',
    cap: '上限',
    capHint: `消息须满足每一条上限，各渠道分别计数。针对所有主题的上限不限制高优先级和必收主题；指定了主题的上限则没有例外。${terms.personalChannelsAre}`,
    addCap: '添加上限',
    limit: '最多条数',
    per: '统计时长',
    drop: '跳过重复消息',
    window: '去重时长',
    windowHint: '1 秒至 31 天。',
  },
)
const titles = { quiet_hours: terms.quietHours, caps: terms.caps, repeat_window: terms.repeats }

const { form, save } = useForm(
  props.start,
  true,
  () => rulesEntry,
  () => emit('close'),
)

const dropping = ref(!!form.repeat_window)
watch(dropping, (on) => (form.repeat_window = on ? (props.start.repeat_window ?? '10m') : undefined))
</script>

<template>
  <FormDialog :title="titles[part]" :action="save" :wide="part === 'caps'" @submit="save.run()" @close="emit('close')">
    <QuietHoursFields v-if="part === 'quiet_hours'" v-model="form.quiet_hours" :label="t.quiet" :hint="t.quietHint" />
    <RowsField
      v-else-if="part === 'caps'"
      v-slot="{ row }"
      v-model="form.caps"
      :label="t.cap"
      :hint="t.capHint"
      :add-label="t.addCap"
      :blank="() => ({ channel: 'sms' as const, limit: 3, per: '24h' })"
      :max="100"
    >
      <ChannelTopicFields v-model:channel="row.channel" :topic="row.topic" @update:topic="row.topic = $event?.toString()" />
      <ElFormItem :label="t.limit"><ElInput v-model.number="row.limit" type="number" min="1" max="1000" required /></ElFormItem>
      <DurationField :model-value="row.per" :label="t.per" required @update:model-value="row.per = $event ?? ''" />
    </RowsField>
    <template v-else>
      <ElFormItem>
        <ElCheckbox v-model="dropping">{{ t.drop }}</ElCheckbox>
      </ElFormItem>
      <DurationField v-if="dropping" v-model="form.repeat_window" :label="t.window" :hint="t.windowHint" required />
    </template>
  </FormDialog>
</template>
