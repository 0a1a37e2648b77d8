<script setup lang="ts">
import type { Schemas } from '@/api'
import FormDialog from '../../../components/FormDialog.vue'
import { texts } from '../../../lib/text'
import ChannelTopicFields from '../ChannelTopicFields.vue'
import { preferencesEntry } from '../entries'
import { terms } from '../names'
import QuietHoursFields from '../QuietHoursFields.vue'
import RowsField from '../RowsField.vue'
import { useForm } from '../save'

const props = defineProps<{ id: string; start: Schemas['Preferences'] }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    title: 'Edit preferences',
    muted: 'Muted',
    mutedHint: `Messages that match are skipped, unless their topic is mandatory. ${terms.personalChannelsAre}`,
    add: 'Add a mute',
    own: 'Their own quiet hours',
    ownHint: 'These replace the default ones. Push, SMS, IM and WeChat wait until they end, unless sent with high priority.',
  },
  {
    title: '编辑偏好设置',
    muted: '屏蔽',
    mutedHint: `符合条件的消息会被跳过，必收主题除外。${terms.personalChannelsAre}`,
    add: '添加屏蔽',
    own: '单独设置免打扰时段',
    ownHint: '替代默认时段。期间的推送、短信、IM 和微信会等到结束后再发，高优先级除外。',
  },
)

const { form, save } = useForm(
  props.start,
  true,
  () => preferencesEntry(props.id),
  () => emit('close'),
)
</script>

<template>
  <FormDialog :title="t.title" :action="save" wide @submit="save.run()" @close="emit('close')">
    <RowsField
      v-slot="{ row }"
      v-model="form.muted"
      :label="t.muted"
      :hint="t.mutedHint"
      :add-label="t.add"
      :blank="() => ({ channel: 'sms' as const })"
      :max="500"
    >
      <ChannelTopicFields v-model:channel="row.channel" v-model:topic="row.topic" />
    </RowsField>
    <QuietHoursFields v-model="form.quiet_hours" :label="t.own" :hint="t.ownHint" />
  </FormDialog>
</template>
