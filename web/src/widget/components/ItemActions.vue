<script setup lang="ts">
import { ref } from 'vue'
import { answered } from '@/api'
import { mustConfirm, useInbox, type Item } from '../lib/inbox'
import AskFirst from './AskFirst.vue'
import IconButton from './IconButton.vue'
import SnoozeChoices from './SnoozeChoices.vue'

const props = defineProps<{ item: Item }>()
const { t, api, route, me, write, change } = useInbox()
const asking = ref<'snooze' | 'delete'>()
const params = { path: { id: props.item.id } }

const toggle = (question: typeof asking.value) => (asking.value = asking.value === question ? undefined : question)

/** leave closes the item once it has been put away, or set aside as unread. */
async function leave(made: Promise<boolean>) {
  asking.value = undefined
  if ((await made) && route.item === params.path.id) route.item = ''
}

function archive() {
  const { item } = props
  void leave(change(item, 'archive', { text: t.value.views.archived, undo: () => change(item, 'unarchive') }))
}

function snooze(until: Date) {
  const call = api.POST('/v1/inbox/{id}/snooze', { params, body: { until: until.toISOString() } })
  void leave(write(answered(call), { text: t.value.didSnooze }))
}

const remove = () => leave(write(answered(api.DELETE('/v1/inbox/{id}', { params })), { text: t.value.deleted }))
</script>

<template>
  <div v-if="!mustConfirm(item)" class="actions">
    <IconButton v-if="item.snoozed_until" icon="undo" :label="t.unsnooze" @click="leave(change(item, 'unsnooze'))" />
    <IconButton
      v-else
      :icon="item.read_at ? 'unread' : 'check'"
      :label="item.read_at ? t.markUnread : t.markRead"
      @click="item.read_at ? leave(change(item, 'unread')) : change(item, 'read')"
    />
    <IconButton
      v-if="!item.station"
      icon="snoozed"
      :label="t.snooze"
      :aria-expanded="asking === 'snooze'"
      @click="toggle('snooze')"
    />
    <IconButton v-if="item.archived_at" icon="unarchive" :label="t.unarchive" @click="leave(change(item, 'unarchive'))" />
    <IconButton v-else icon="archived" :label="t.archive" @click="archive" />
    <IconButton
      v-if="!item.station || me.data?.role === 'main'"
      icon="delete"
      :label="t.delete"
      :aria-expanded="asking === 'delete'"
      @click="toggle('delete')"
    />
  </div>
  <SnoozeChoices v-if="asking === 'snooze'" :expires="item.expires_at" @choose="snooze" @cancel="asking = undefined" />
  <AskFirst
    v-if="asking === 'delete'"
    :question="item.station ? t.askDeleteShared : t.askDelete"
    :verb="t.delete"
    @yes="remove"
    @no="asking = undefined"
  />
</template>
