<!-- All that happened to the deliveries that some filters match, with the answer first. It keeps itself up to date. -->
<script setup lang="ts">
import { ElMessage } from 'element-plus'
import { computed, shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import StatusTag from '../../components/StatusTag.vue'
import { useLoaded } from '../../lib/data'
import { channelNames } from '../../lib/names'
import { language, texts } from '../../lib/text'
import ReplayDialog from '../failures/ReplayDialog.vue'
import { titleOf } from '../sending/title'
import { listLink, type TargetFilter } from '../targets/filters'
import { addressee, isOpenFailure } from '../targets/target'
import EventList from './EventList.vue'
import { eventsOf } from './events'
import TimelineAnswer from './TimelineAnswer.vue'
import { loadTrace, refreshIn, type Story } from './trace'

const props = defineProps<{
  filters: TargetFilter[]
  /** The page is about one notification, and has named it. */
  single?: boolean
}>()

const t = texts(
  {
    timeline: 'Timeline',
    started: 'The replay has started',
    more: 'These are the newest deliveries and the open failures.',
    all: 'See all deliveries',
  },
  { timeline: '时间线', started: '已开始重发', more: '这里只显示最近的发送记录和待处理的失败。', all: '查看全部发送记录' },
)

const found = useLoaded(
  () => ['trace', props.filters],
  () => loadTrace(props.filters),
  { every: refreshIn },
)

const cards = computed(() =>
  (found.data?.notifications ?? [])
    .map((notification) => {
      const stories = found.data?.stories.filter((story) => story.notification === notification.id) ?? []
      return { notification, events: eventsOf(notification, stories), failing: stories.some(isOpenFailure) }
    })
    // What was failing stays in front once it is replayed, so that it does not jump away.
    .map((card) => ({ ...card, first: card.failing || replayed.value.includes(card.notification.id) }))
    .sort((a, b) => Number(b.first) - Number(a.first)),
)

const replaying = shallowRef<{ stories: Story[]; about: string }>()
const replayed = shallowRef<string[]>([])

function replayOne(story: Story) {
  replaying.value = { stories: [story], about: `${channelNames[story.channel]} → ${addressee(story)}` }
}

function started() {
  replayed.value = [...replayed.value, ...(replaying.value?.stories.map((story) => story.notification) ?? [])]
  ElMessage.success(t.started)
}
</script>

<template>
  <DataState :source="found">
    <template v-if="found.data">
      <TimelineAnswer
        v-if="found.data.stories.length"
        :trace="found.data"
        @replay="(stories, about) => (replaying = { stories, about })"
      />
      <EmptyState
        v-else-if="found.data.finding"
        class="card"
        :title="found.data.finding[language].meaning"
        :hint="found.data.finding[language].remedy"
      />
      <section v-for="{ notification, events } in cards" :key="notification.id" class="card stack">
        <h2 v-if="single">{{ t.timeline }}</h2>
        <div v-else class="row">
          <h2>
            <RouterLink :to="`/notifications/${notification.id}`">{{ titleOf(notification) }}</RouterLink>
          </h2>
          <StatusTag :status="notification.status" />
          <span class="muted">{{ [notification.business_key, notification.topic].filter(Boolean).join(' · ') }}</span>
        </div>
        <EventList :events @replay="replayOne" />
      </section>
      <p v-if="found.data.more" class="muted">
        {{ t.more }} <RouterLink :to="listLink('/targets', found.data.more)">{{ t.all }}</RouterLink>
      </p>
    </template>
  </DataState>
  <ReplayDialog
    v-if="replaying"
    :selection="{ targets: replaying.stories.map((story) => story.id) }"
    :about="replaying.about"
    :channels="replaying.stories.map((story) => story.channel)"
    @started="started"
    @close="replaying = undefined"
  />
</template>

<style scoped>
.row {
  overflow-wrap: anywhere;
}
</style>
