<script setup lang="ts">
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import { useData } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { formatSetDuration, formatTime } from '../../lib/format'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { applicationName, consoleApplication, fieldNames } from '../sending/message'
import { book, describeTimes, entryWords, listOf, type Kind } from './book'
import DueTimes from './DueTimes.vue'
import EntryActions from './EntryActions.vue'
import EntryStatus from './EntryStatus.vue'
import MessageFacts from './MessageFacts.vue'
import RunHistory from './RunHistory.vue'

const props = defineProps<{ kind: Kind; name: string }>()

const t = texts(
  {
    notification: 'Notification',
    sensitive: 'It is sensitive, and so not shown.',
    theirs: (application: string) => `It belongs to ${application}. Only that application can edit it or run it by hand.`,
    failed: 'Its last run failed, and is not retried. The history below says why: mend that, then run it again.',
  },
  {
    notification: '通知内容',
    sensitive: '敏感内容，不予显示。',
    theirs: (application) => `该任务属于应用 ${application}，只有该应用可以修改或手动执行。`,
    failed: '上次执行失败，且不会自动重试。原因见下方执行记录，修复后请重新执行。',
  },
)

const router = useRouter()
const owner = useFilters<{ application: string }>('application')
const place = computed(() => ({ kind: props.kind, name: props.name, application: owner.application ?? consoleApplication }))
const entry = useData(
  () => ['entry', place.value],
  () => book.get(place.value),
  { every: () => 15_000 },
)

const facts = computed(() => {
  const { timezone, start_at, end_at, missed = 'latest', expires_after, pinned_for } = entry.data ?? {}
  const length = (duration?: string) => duration && formatSetDuration(duration)
  return [
    [fieldNames.application, applicationName(place.value.application)],
    [entryWords.when, describeTimes(entry.data ?? {})],
    [entryWords.zone, timezone],
    [entryWords.start, formatTime(start_at)],
    [entryWords.end, formatTime(end_at)],
    [entryWords.missed, entryWords.policies[missed]],
    [entryWords.expires, length(expires_after)],
    [entryWords.pinned, length(pinned_for)],
  ].filter(([, value]) => value)
})
</script>

<template>
  <PageHeader
    :title="name"
    :hint="place.application === consoleApplication ? undefined : t.theirs(place.application)"
    :back="{ to: listOf(kind), label: pageNames.schedules }"
  >
    <template #beside><EntryStatus v-if="entry.data" :entry="entry.data" /></template>
    <EntryActions v-if="entry.data && can('operator')" :kind="kind" :entry="entry.data" @deleted="router.replace(listOf(kind))" />
  </PageHeader>
  <DataState :source="entry">
    <template v-if="entry.data">
      <p v-if="entry.data.failed_at" class="note bad">{{ t.failed }}</p>
      <div class="halves">
        <section class="card stack">
          <h2>{{ entryWords.when }}</h2>
          <dl class="facts">
            <template v-for="[label, value] in facts" :key="label">
              <dt>{{ label }}</dt>
              <dd>{{ value }}</dd>
            </template>
          </dl>
          <template v-if="entry.data.next.length">
            <h3>{{ entryWords.next }}</h3>
            <DueTimes :times="entry.data.next" :zone="entry.data.timezone" />
          </template>
        </section>
        <section class="card stack">
          <h2>{{ t.notification }}</h2>
          <MessageFacts v-if="entry.data.notification" :message="entry.data.notification" />
          <p v-else class="muted">{{ t.sensitive }}</p>
        </section>
      </div>
      <RunHistory :place="place" />
    </template>
  </DataState>
</template>
