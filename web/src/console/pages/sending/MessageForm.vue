<!-- Edits a send in place, so that fields which it does not show stay as they are. -->
<script setup lang="ts">
import { ElAutocomplete, ElFormItem } from 'element-plus'
import AudiencePicker from '../../components/AudiencePicker.vue'
import FoldedSection from '../../components/FoldedSection.vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { valueText } from '../../lib/json'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { useTopics } from '../audience/data'
import ChannelFields from './ChannelFields.vue'
import ContentFields from './ContentFields.vue'
import FormCard from './FormCard.vue'
import { channelsOf, fieldNames, type Message } from './message'
import RareFields from './RareFields.vue'

const message = defineModel<Message>({ required: true })

const t = texts(
  {
    audience: 'Audience',
    channels: 'Channels',
    content: 'Content',
    level: 'Level',
    levels: { normal: 'Normal', important: 'Important: floating reminder', popup: 'Popup: must be confirmed' },
    orderHint: 'To find it by in Search.',
    more: 'More options',
  },
  {
    audience: '发送对象',
    channels: '发送渠道',
    content: '通知内容',
    level: '级别',
    levels: { normal: '普通', important: '重要：浮窗提醒', popup: '弹窗：必须确认' },
    orderHint: '之后可凭此单号查询。',
    more: '更多选项',
  },
)

const topics = useTopics()
const suggestTopics = async (typed: string) =>
  topics.choices.filter(({ value, name }) => value.includes(typed) || name?.includes(typed))
</script>

<template>
  <FormCard :title="t.audience">
    <AudiencePicker
      v-model="message.to"
      :phones="channelsOf(message).includes('sms')"
      :emails="channelsOf(message).includes('email')"
    />
  </FormCard>
  <FormCard :title="t.channels"><ChannelFields v-model="message" /></FormCard>
  <FormCard :title="t.content">
    <ContentFields v-model="message" />
    <div class="fields">
      <ElFormItem :label="words.topic">
        <ElAutocomplete
          :model-value="valueText(message.topic)"
          :aria-label="words.topic"
          :fetch-suggestions="suggestTopics"
          :debounce="0"
          @update:model-value="message.topic = $event || undefined"
        >
          <template #default="{ item }">
            {{ item.name }} <span class="mono muted">{{ item.value }}</span>
          </template>
        </ElAutocomplete>
      </ElFormItem>
      <SelectField v-model="message.level" :label="t.level" :names="t.levels" default="normal" />
      <TextField v-model="message.business_key" :label="fieldNames.orderNumber" :hint="t.orderHint" />
    </div>
    <FoldedSection :title="t.more">
      <RareFields v-model="message"><slot name="rare" /></RareFields>
    </FoldedSection>
  </FormCard>
</template>
