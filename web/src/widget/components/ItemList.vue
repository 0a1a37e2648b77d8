<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { answered, ApiError, type Query } from '@/api'
import { surfacedAt, useInbox } from '../lib/inbox'
import { pageSize, readPages, useLoad } from '../lib/load'
import type { Folder } from '../lib/route'
import EmptyState from './EmptyState.vue'
import ItemRow from './ItemRow.vue'
import LoadState from './LoadState.vue'
import SvgIcon from './SvgIcon.vue'
import TopicTabs from './TopicTabs.vue'

const props = defineProps<{ folder: Folder }>()
const { t, api, route, signals, unread, online, readPopups, noteTopics, write, explain } = useInbox()

const typed = ref(route.q)
watch(typed, (text, _, onCleanup) => {
  const timer = setTimeout(() => (route.q = text), 250)
  onCleanup(() => clearTimeout(timer))
})
watch(
  () => route.q,
  (q) => (typed.value = q),
)

const filter = computed(() => ({ status: props.folder, topic: route.topic || undefined, q: route.q.trim() || undefined }))
const counted = computed(() => props.folder === 'all' || props.folder === 'unread')
const unreadHere = computed(() => (route.topic ? unread.data?.by_topic[route.topic] : unread.data?.count))
let wanted = pageSize
watch(filter, () => (wanted = pageSize), { flush: 'sync' })

async function load() {
  const base = filter.value
  const read = (query: Query<'listInbox'>) => answered(api.GET('/v1/inbox', { params: { query: { ...base, ...query } } }))
  const page = await readPages(read, wanted)
  // An item that is back from a snooze keeps its old place, which may be pages away.
  const beyond =
    counted.value && page.next_cursor ? await read({ status: 'unread', cursor: page.next_cursor, limit: 50 }) : undefined
  const items = [...page.items, ...(beyond?.items.filter((item) => item.woke_at) ?? [])]
  const pinned = page.pinned ?? []
  const rest = items.filter(({ id }) => !pinned.some((item) => item.id === id))
  rest.sort((a, b) => Date.parse(surfacedAt(b)) - Date.parse(surfacedAt(a)))
  noteTopics(items.map((item) => item.topic))
  return { items: [...pinned, ...rest], pinned: pinned.length, newest: page.items[0]?.id, more: !!page.next_cursor }
}
const list = useLoad(signals, load, () => filter.value)

function showMore() {
  wanted += pageSize
  void list.reload()
}

/** readUpTo spares what arrived after the list was drawn, and refuses to pass over a popup that has not been confirmed. */
async function readUpTo(newest = '0') {
  const { topic } = filter.value
  const { items } = await readPopups()
  if (items.some((item) => BigInt(item.id) <= BigInt(newest) && (!topic || item.topic === topic)))
    throw new ApiError(409, 'unconfirmed')
  await answered(api.POST('/v1/inbox/read-all', { body: { up_to: newest, topic } }))
}
</script>

<template>
  <div class="list">
    <TopicTabs :counted="counted" />
    <div class="tools">
      <label class="search">
        <SvgIcon name="search" />
        <input v-model="typed" type="search" maxlength="500" :placeholder="t.search" :aria-label="t.search" />
      </label>
      <button
        v-if="counted"
        class="button plain"
        :disabled="!unreadHere || !list.data?.newest || !!filter.q"
        @click="write(readUpTo(list.data?.newest))"
      >
        <SvgIcon name="readAll" />{{ t.readAll }}
      </button>
    </div>
    <p v-if="list.data && list.error && online" class="banner" role="alert">{{ explain(list.error) }}</p>
    <LoadState v-if="!list.data" :of="list" />
    <EmptyState
      v-else-if="!list.data.items.length"
      :icon="filter.q ? 'search' : folder"
      :text="filter.q ? t.noMatch : t.empty[folder]"
    />
    <div v-else class="scroll">
      <ul>
        <ItemRow v-for="(item, index) in list.data.items" :key="item.id" :item="item" :pinned="index < list.data.pinned" />
      </ul>
      <button v-if="list.data.more" class="button more" @click="showMore">{{ t.more }}</button>
    </div>
  </div>
</template>
