<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { useInbox } from '../lib/inbox'
import { folders, type Folder, type View } from '../lib/route'
import ComposeView from './ComposeView.vue'
import EmptyState from './EmptyState.vue'
import IconButton from './IconButton.vue'
import ItemDetail from './ItemDetail.vue'
import ItemList from './ItemList.vue'
import LoadState from './LoadState.vue'
import PreferencesView from './PreferencesView.vue'
import SentView from './SentView.vue'
import SvgIcon from './SvgIcon.vue'

const { t, route, go, isPage, open, session, online, unread, me, notice } = useInbox()

const lists = computed<View[]>(() => (me.data?.can_write ? [...folders, 'sent'] : [...folders]))
const tools = computed<View[]>(() => (me.data?.can_write ? ['compose', 'preferences'] : ['preferences']))
const folder = computed(() => folders.find((name) => name === route.view))
const inForm = computed(() => route.view === 'compose' || route.view === 'preferences')
const status = computed(() => session.state.status)

// The control that was pressed goes away with its view, and would take the focus with it.
const heading = ref<HTMLElement>()
watch(inForm, () => heading.value?.focus(), { flush: 'post' })

watch(notice, (_, __, onCleanup) => {
  const timer = setTimeout(() => (notice.value = undefined), 6000)
  onCleanup(() => clearTimeout(timer))
})
notice.value = undefined

function undo() {
  notice.value?.undo?.()
  notice.value = undefined
}
</script>

<template>
  <div class="panel">
    <nav :aria-label="t.notifications">
      <p class="brand"><SvgIcon name="bell" />{{ t.notifications }}</p>
      <button v-for="view in [...lists, ...tools]" :key="view" :aria-current="view === route.view" @click="go(view)">
        <SvgIcon :name="view" />
        <span class="grow">{{ t.views[view] }}</span>
        <span v-if="view === 'unread' && unread.data?.count" class="count">{{ unread.data.count }}</span>
      </button>
      <p v-if="me.data?.name" class="me">
        <b>{{ me.data.name }}</b>{{ me.data.station_name }}
      </p>
    </nav>
    <div class="main">
      <div class="header">
        <IconButton v-if="inForm" class="compact" icon="back" :label="t.back" @click="go('all')" />
        <div class="chooser">
          <h2 ref="heading" tabindex="-1">{{ t.views[route.view] }}</h2>
          <template v-if="!inForm">
            <SvgIcon class="compact" name="down" />
            <select
              class="compact"
              :aria-label="t.folder"
              :value="route.view"
              @change="go(($event.target as HTMLSelectElement).value as Folder)"
            >
              <option v-for="view in lists" :key="view" :value="view">{{ t.views[view] }}</option>
            </select>
          </template>
        </div>
        <template v-if="!inForm && status === 'ready'">
          <IconButton v-for="view in tools" :key="view" class="compact" :icon="view" :label="t.views[view]" @click="go(view)" />
        </template>
        <IconButton v-if="!isPage" icon="close" :label="t.close" @click="open = false" />
      </div>
      <div role="status">
        <p v-if="!online && status === 'ready'" class="banner">{{ t.offline }}</p>
      </div>

      <LoadState v-if="status === 'starting'" />
      <EmptyState v-else-if="status !== 'ready'" icon="lock" :text="t[status]" :retry="session.retry" />
      <div v-else-if="folder" class="panes" :class="{ reading: route.item }">
        <ItemList :folder="folder" />
        <ItemDetail v-if="route.item" :id="route.item" :key="route.item" />
        <EmptyState v-else class="detail" icon="unread" :text="t.choose" />
      </div>
      <SentView v-else-if="route.view === 'sent'" />
      <ComposeView v-else-if="route.view === 'compose'" />
      <PreferencesView v-else />

      <div aria-live="polite">
        <p v-if="notice" class="toast" :class="{ failed: notice.failed }">
          {{ notice.text }}
          <button v-if="notice.undo" @click="undo">{{ t.undo }}</button>
        </p>
      </div>
    </div>
  </div>
</template>
