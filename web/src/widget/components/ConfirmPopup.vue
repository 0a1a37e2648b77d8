<script setup lang="ts">
import { computed, ref, shallowReactive, watch } from 'vue'
import { answered, type ApiError } from '@/api'
import { headline, useInbox } from '../lib/inbox'
import ItemContent from './ItemContent.vue'
import ItemLink from './ItemLink.vue'
import SvgIcon from './SvgIcon.vue'

const { t, api, popups, signals, follow, explain } = useInbox()

// A click meant for the page, or for a popup that has just been recalled, must not confirm this one.
const unarmedFor = 600

const dialog = ref<HTMLDialogElement>()
const armed = ref(false)
const failure = ref('')
// These are out of the way until the server next says what is unconfirmed.
const passed = shallowReactive(new Set<string>())
watch(
  () => popups.data,
  () => passed.clear(),
)
const waiting = computed(() => popups.data?.items.filter(({ id }) => !passed.has(id)) ?? [])
const popup = computed(() => waiting.value.at(-1))

// Browsers close a dialog on a second Escape, whatever the page says.
const show = () => dialog.value?.isConnected && !dialog.value.open && dialog.value.showModal()

watch(
  dialog,
  (_, __, onCleanup) => {
    show()
    armed.value = false
    failure.value = ''
    const timer = setTimeout(() => (armed.value = true), unarmedFor)
    onCleanup(() => clearTimeout(timer))
  },
  { flush: 'post' },
)

// The last one gives the focus back to the page only if it is closed before it is removed.
watch(popup, (next) => next || dialog.value?.close())

async function confirm(id: string) {
  try {
    await answered(api.POST('/v1/inbox/{id}/read', { params: { path: { id } } }))
    passed.add(id)
  } catch (error) {
    if ((error as ApiError).status === 404) passed.add(id)
    else failure.value = explain(error as ApiError)
  }
  signals.wrote.value++
}

/** postpone keeps an outage of the inbox from locking the user out of the host's page. */
const postpone = () => waiting.value.forEach(({ id }) => passed.add(id))
</script>

<template>
  <dialog
    v-if="popup"
    ref="dialog"
    :key="popup.id"
    class="popup"
    role="alertdialog"
    :aria-label="headline(popup)"
    @cancel.prevent
    @close="show"
  >
    <p class="line kicker" tabindex="-1" autofocus>
      <SvgIcon name="alert" />
      <b class="grow">{{ t.levels.popup }}</b>
      <span v-if="waiting.length > 1" class="muted">{{ t.others(`${waiting.length - 1}`) }}</span>
    </p>
    <ItemContent :item="popup" />
    <p v-if="failure" class="banner" role="alert">{{ failure }}</p>
    <div class="line footer">
      <button v-if="failure" class="button" @click="postpone">{{ t.later }}</button>
      <ItemLink :item="popup" @click="follow($event, popup)" />
      <button class="button primary" :disabled="!armed" @click="confirm(popup.id)">{{ t.confirm }}</button>
    </div>
  </dialog>
</template>
