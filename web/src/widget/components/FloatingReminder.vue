<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { answered } from '@/api'
import { useListener } from '../lib/browser'
import { headline, surfacedAt, useInbox } from '../lib/inbox'
import { useLoad } from '../lib/load'
import IconButton from './IconButton.vue'
import SvgIcon from './SvgIcon.vue'

const { t, api, name, signals, popups, open, isPage, route, go } = useInbox()
const important = useLoad(signals, () =>
  answered(api.GET('/v1/inbox', { params: { query: { status: 'unread', level: 'important' } } })),
)

// What surfaced up to this time was dismissed. It is stored, because a server-rendered page starts afresh with each click.
const dismissed = ref('')
function remember(time?: string) {
  try {
    if (time) localStorage.setItem(name, (dismissed.value = time))
    else dismissed.value = localStorage.getItem(name) ?? ''
  } catch {
    dismissed.value = time ?? '' // without storage, it lasts as long as the page
  }
}
remember()
useListener(window, 'storage', () => remember())

const items = computed(() => important.data?.items.filter((item) => surfacedAt(item) > dismissed.value) ?? [])
const dismiss = () => remember(items.value.map(surfacedAt).sort().at(-1))
const busy = computed(() => open.value || popups.data?.items.length || (isPage.value && (route.item || route.view === 'compose')))

function view(id: string) {
  go('all', id)
  open.value = !isPage.value
}

const card = ref<HTMLElement>()
watch(card, () => card.value?.showPopover?.(), { flush: 'post' })
</script>

<template>
  <div aria-live="polite">
    <aside v-if="items[0] && !busy" ref="card" class="reminder" popover="manual" :aria-label="t.levels.important">
      <p class="line kicker">
        <SvgIcon name="bell" />
        <b class="grow">{{ t.levels.important }}</b>
        <IconButton icon="close" :label="t.dismiss" @click="dismiss" />
      </p>
      <p class="title clamp">{{ headline(items[0]) }}</p>
      <p class="line">
        <span class="grow muted">{{ items[1] && t.others(items.length - 1 + (important.data?.next_cursor ? '+' : '')) }}</span>
        <button class="button primary" @click="view(items[0].id)">{{ t.view }}</button>
      </p>
    </aside>
  </div>
</template>
