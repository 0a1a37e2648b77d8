<script setup lang="ts">
import { ElButton, ElFormItem, ElOption, ElSelect } from 'element-plus'
import { ref } from 'vue'
import { useRouter } from 'vue-router'
import DurationField from '../../components/DurationField.vue'
import ErrorNote from '../../components/ErrorNote.vue'
import FoldedSection from '../../components/FoldedSection.vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import TimeField from '../../components/TimeField.vue'
import { ifAbsent } from '../../lib/create'
import { useAction } from '../../lib/data'
import { copyJSON } from '../../lib/json'
import { useLeaveWarning } from '../../lib/leave'
import { words } from '../../lib/names'
import { about } from '../../lib/session'
import { texts } from '../../lib/text'
import FormCard from '../sending/FormCard.vue'
import FormWithPreview from '../sending/FormWithPreview.vue'
import { consoleApplication, type Message } from '../sending/message'
import MessageForm from '../sending/MessageForm.vue'
import SendPreview from '../sending/SendPreview.vue'
import { book, entryWords, listOf, pathOf, type Entry, type Kind } from './book'
import CronFields from './CronFields.vue'
import NextTimes from './NextTimes.vue'

const props = defineProps<{ kind: Kind; saved?: Entry }>()

const t = texts(
  {
    nameAndTime: 'Name and time',
    date: 'Date',
    time: 'Time of day',
    repeat: 'Repeat',
    repeats: { once: 'Once', yearly: 'Every year' },
    lead: 'Send ahead by',
    leadHint: 'If that time has already come, it is sent at once.',
    more: 'More about the times',
    sensitive: 'Its notification is sensitive, so it cannot be shown. To save any change, enter the notification again in full.',
  },
  {
    nameAndTime: '名称与时间',
    date: '日期',
    time: '时刻',
    repeat: '重复',
    repeats: { once: '仅一次', yearly: '每年' },
    lead: '提前发送',
    leadHint: '若已进入提前期，保存后会立即发送。',
    more: '更多时间设置',
    sensitive: '该任务的通知为敏感内容，无法显示。如需保存修改，请重新完整填写通知。',
  },
)

const zones = Intl.supportedValuesOf('timeZone')
const blank = { timezone: about.value?.timezone, ...(props.kind === 'schedule' ? { cron: '0 9 * * *' } : { time: '09:00' }) }

// Without paused, a save leaves a pause as it is by then. The notification says whether it is sensitive.
const entry = ref<Partial<Entry>>(
  copyJSON({ ...(props.saved ?? blank), notification: undefined, paused: undefined, sensitive: undefined }),
)
const message = ref<Message>(copyJSON(props.saved?.notification ?? { sensitive: props.saved?.sensitive }))
const whole = () => ({ ...entry.value, notification: message.value })

let untouched = JSON.stringify(whole())
useLeaveWarning(() => JSON.stringify(whole()) !== untouched)

const router = useRouter()
const place = () => ({ kind: props.kind, name: String(entry.value.name), application: consoleApplication })
const put = () => book.put(place(), whole())
const save = useAction(() => (props.saved ? put() : ifAbsent(book.get(place()), put)), {
  inline: true,
  done: words.saved,
  then() {
    untouched = JSON.stringify(whole())
    return router.push(pathOf(place()))
  },
})
</script>

<template>
  <p v-if="saved?.sensitive" class="note warn">{{ t.sensitive }}</p>
  <FormWithPreview @submit="save.run()">
    <FormCard :title="saved ? entryWords.when : t.nameAndTime">
      <TextField v-if="!saved" v-model="entry.name" :label="words.name" required />
      <div class="fields">
        <CronFields v-if="kind === 'schedule'" v-model="entry.cron" />
        <template v-else>
          <TextField v-model="entry.date" :label="t.date" type="date" max="9999-12-31" required />
          <TextField v-model="entry.time" :label="t.time" type="time" />
          <SelectField v-model="entry.repeat" :label="t.repeat" :names="t.repeats" default="once" />
          <DurationField v-model="entry.lead" :label="t.lead" :hint="t.leadHint" />
        </template>
        <ElFormItem :label="entryWords.zone">
          <ElSelect v-model="entry.timezone" filterable allow-create default-first-option>
            <ElOption v-for="zone in zones" :key="zone" :value="zone" />
          </ElSelect>
        </ElFormItem>
      </div>
      <FoldedSection :title="t.more">
        <div class="fields">
          <template v-if="kind === 'schedule'">
            <TimeField v-model="entry.start_at" :label="entryWords.start" />
            <TimeField v-model="entry.end_at" :label="entryWords.end" />
          </template>
          <SelectField v-model="entry.missed" :label="entryWords.missed" :names="entryWords.policies" default="latest" />
        </div>
      </FoldedSection>
    </FormCard>
    <MessageForm v-model="message">
      <template #rare>
        <DurationField v-model="entry.expires_after" :label="entryWords.expires" />
        <DurationField v-model="entry.pinned_for" :label="entryWords.pinned" />
      </template>
    </MessageForm>
    <template #preview>
      <NextTimes :entry="entry" />
      <SendPreview :message="message" />
    </template>
    <template #end>
      <ErrorNote :error="save.error" />
      <div class="row">
        <ElButton type="primary" size="large" native-type="submit" :loading="save.busy">{{ words.save }}</ElButton>
        <ElButton size="large" @click="router.push(saved ? pathOf(place()) : listOf(kind))">{{ words.cancel }}</ElButton>
      </div>
    </template>
  </FormWithPreview>
</template>
