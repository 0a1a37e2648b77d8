<script setup lang="ts">
import { computed, h, onBeforeUnmount, onMounted, render, watch } from 'vue'
import { createInbox, provideInbox, type Host } from '../lib/inbox'
import InboxPanel from './InboxPanel.vue'
import SvgIcon from './SvgIcon.vue'
import TheLayer from './TheLayer.vue'

const props = defineProps<{ host: Host; server: string }>()
const inbox = createInbox(props.host, props.server)
provideInbox(inbox)
const { t, look, bell, layer, open, isPage, unread } = inbox
const count = computed(() => unread.data?.count ?? 0)

// <Teleport> would do this, at the cost of a kilobyte.
onMounted(() => render(h(TheLayer, { inbox }), layer))
onBeforeUnmount(() => render(null, layer))

watch(
  () => JSON.stringify(unread.data),
  () => inbox.emit('count', unread.data ?? { count: 0, by_topic: {} }),
  { immediate: true },
)
</script>

<template>
  <div v-bind="look">
    <InboxPanel v-if="isPage" />
    <button
      v-else
      ref="bell"
      class="bell"
      part="bell"
      aria-haspopup="dialog"
      :aria-expanded="open"
      :aria-label="t.bell(count)"
      @click="open = true"
    >
      <SvgIcon name="bell" />
      <span v-if="count" class="badge" part="badge">{{ count > 99 ? '99+' : count }}</span>
    </button>
  </div>
</template>
