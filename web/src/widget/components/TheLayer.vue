<script lang="ts">
import { computed, onScopeDispose, shallowReactive } from 'vue'
import { provideInbox, type Inbox } from '../lib/inbox'
import BellPopover from './BellPopover.vue'
import ConfirmPopup from './ConfirmPopup.vue'
import FloatingReminder from './FloatingReminder.vue'

const onPage = shallowReactive(new Set<Inbox>())
</script>

<script setup lang="ts">
const props = defineProps<{ inbox: Inbox }>()
provideInbox(props.inbox)
const { name, look, bell, open, signals } = props.inbox

// A page may have two, such as a bell and a full inbox. Only the first interrupts.
onPage.add(props.inbox)
onScopeDispose(() => onPage.delete(props.inbox))
const interrupts = computed(
  () => [...onPage].find((other) => other.name === name && other.signals.ready.value)?.signals === signals,
)
</script>

<template>
  <div v-bind="look">
    <BellPopover v-if="open && bell" :bell="bell" />
    <FloatingReminder v-if="interrupts" />
    <ConfirmPopup v-if="interrupts" />
  </div>
</template>
