<script setup lang="ts">
import { computed } from 'vue'
import { useInbox } from '../lib/inbox'

defineProps<{ counted: boolean }>()
const { t, route, unread, topics, seenTopics, topicName } = useInbox()

// Beyond this many, a managed topic gets its tab only once it has an item.
const mostUnused = 8

const keys = computed(() => {
  const managed = topics.data?.items.map(({ key }) => String(key)) ?? []
  return new Set(['', ...seenTopics, ...(managed.length > mostUnused ? [] : managed), route.topic].sort())
})
const counts = computed(() => new Map([...Object.entries(unread.data?.by_topic ?? {}), ['', unread.data?.count ?? 0]]))
</script>

<template>
  <div v-if="keys.size > 1" class="tabs" role="group" :aria-label="t.topics">
    <button v-for="key in keys" :key="key" :aria-pressed="key === route.topic" @click="route.topic = key">
      {{ key ? topicName(key) : t.all }}
      <span v-if="counted && counts.get(key)" class="count">{{ counts.get(key) }}</span>
    </button>
  </div>
</template>
