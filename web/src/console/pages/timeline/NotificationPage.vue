<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed, ref, shallowRef } from 'vue'
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import StatusTag from '../../components/StatusTag.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { titleOf } from '../sending/title'
import WithdrawButtons from '../sending/WithdrawButtons.vue'
import CountsBar from '../targets/CountsBar.vue'
import { describeFilter, listLink, type TargetFilter } from '../targets/filters'
import NotificationFacts from './NotificationFacts.vue'
import RecallResult from './RecallResult.vue'
import RescheduleDialog from './RescheduleDialog.vue'
import TheTimeline from './TheTimeline.vue'
import type { Notification } from './trace'

const props = defineProps<{ id: string }>()

const t = texts(
  { title: 'Notification', reschedule: 'Reschedule', only: 'The timeline shows only', all: 'Show everybody' },
  { title: '通知', reschedule: '改期', only: '时间线仅显示', all: '显示全部接收人' },
)

const found = useData<Notification>(
  () => ['notification', props.id],
  () => api.GET('/v1/notifications/{id}', { params: { path: { id: props.id } } }),
  { every: (notification) => (notification?.status === 'processing' ? 1500 : 10_000) },
)

const moving = ref(false)
const recall = shallowRef<Schemas['Recall']>()

const only = useFilters<TargetFilter>('recipient', 'station')
const narrowed = computed(() => describeFilter(only).join(' · '))
</script>

<template>
  <div class="stack">
    <PageHeader
      :title="found.data ? titleOf(found.data) : t.title"
      :back="{ to: '/notifications', label: pageNames.notifications }"
    >
      <template #beside><StatusTag v-if="found.data" :status="found.data.status" /></template>
      <template v-if="found.data && can('operator')">
        <ElButton v-if="found.data.status === 'scheduled'" @click="moving = true">{{ t.reschedule }}</ElButton>
        <WithdrawButtons :notification="found.data" :title="titleOf(found.data)" large @recalled="recall = $event" />
      </template>
    </PageHeader>
    <DataState :source="found">
      <template v-if="found.data">
        <section class="card stack">
          <CountsBar :counts="found.data.counts" :link="(status) => listLink('/targets', { notification: id, status })" />
          <NotificationFacts :notification="found.data" />
        </section>
        <p v-if="narrowed" class="muted">
          {{ t.only }} {{ narrowed }} · <RouterLink :to="{ query: {} }">{{ t.all }}</RouterLink>
        </p>
        <TheTimeline :filters="[{ notification: id, ...only }]" single />
      </template>
    </DataState>
    <RescheduleDialog v-if="moving && found.data" :notification="found.data" @close="moving = false" />
    <RecallResult v-model="recall" />
  </div>
</template>
