<script setup lang="ts">
import { onBeforeUnmount, onMounted, ref } from 'vue'
import { useListener } from '../lib/browser'
import { useInbox } from '../lib/inbox'
import InboxPanel from './InboxPanel.vue'

const props = defineProps<{ bell: HTMLElement }>()
const { t, open, route, go } = useInbox()
const dialog = ref<HTMLDialogElement>()
const [width, tallest, gap] = [420, 620, 8]

/** place puts the panel by the bell, on the side that has more room. */
function place() {
  const { top, bottom, left, right } = props.bell.getBoundingClientRect()
  const { clientWidth } = document.documentElement
  const [above, below] = [top - 2 * gap, innerHeight - bottom - 2 * gap]
  const height = Math.min(Math.max(above, below, 320), tallest, innerHeight - 2 * gap)
  const within = (start: number, size: number, room: number) => Math.max(gap, Math.min(start, room - size - gap))
  const box = {
    width,
    height,
    left: within(left < clientWidth / 2 ? left : right - width, width, clientWidth),
    top: within(below >= Math.min(above, tallest) ? bottom + gap : top - gap - height, height, innerHeight),
  }
  for (const [name, pixels] of Object.entries(box)) dialog.value?.style.setProperty(`--${name}`, `${pixels}px`)
}

useListener(window, 'resize', place)
useListener(window, 'scroll', place, true)
onMounted(() => {
  place()
  dialog.value?.showModal()
})
onBeforeUnmount(() => {
  dialog.value?.close() // which gives the focus back
  if (route.view !== 'compose') go('all')
})

// The event comes late, so one from a panel that is gone must not close its successor.
const closed = () => dialog.value && (open.value = false)

// A drag that began in a field and ends outside is a click on the dialog too.
let pressedOutside = false
const press = (event: Event) => (pressedOutside = event.target === dialog.value)
const release = (event: Event) => pressedOutside && event.target === dialog.value && dialog.value.close()
</script>

<template>
  <dialog ref="dialog" class="popover" :aria-label="t.notifications" @close="closed" @pointerdown="press" @click="release">
    <InboxPanel tabindex="-1" autofocus />
  </dialog>
</template>
