<script setup lang="ts">
import { useInbox, type Item } from '../lib/inbox'
import SvgIcon from './SvgIcon.vue'

defineProps<{ item: Item; pinned?: boolean }>()
const { t, topicName, exactly } = useInbox()
</script>

<template>
  <span class="labels">
    <span v-if="pinned" class="tag accent"><SvgIcon name="pin" />{{ t.pinned }}</span>
    <span v-if="item.level === 'important'" class="tag warn">{{ t.levels.important }}</span>
    <span v-if="item.handled_at" class="tag good">{{ t.handled }}</span>
    <span v-if="item.snoozed_until" class="tag accent">{{ t.until(exactly(item.snoozed_until)) }}</span>
    <span v-else-if="item.woke_at && !item.read_at" class="tag accent">{{ t.woke }}</span>
    <span v-if="item.station" class="tag">{{ t.shared }}</span>
    {{ [topicName(item.topic), item.source, item.from].filter(Boolean).join(' · ') }}
  </span>
</template>
