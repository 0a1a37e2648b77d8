<script setup lang="ts">
import { onMounted, ref, watch } from 'vue'
import { answered } from '@/api'
import { mustConfirm, useInbox } from '../lib/inbox'
import { useLoad } from '../lib/load'
import EmptyState from './EmptyState.vue'
import IconButton from './IconButton.vue'
import ItemActions from './ItemActions.vue'
import ItemContent from './ItemContent.vue'
import ItemLink from './ItemLink.vue'
import LoadState from './LoadState.vue'

const props = defineProps<{ id: string }>()
const { t, api, route, signals, change, explain } = useInbox()
const item = useLoad(signals, () => answered(api.GET('/v1/inbox/{id}', { params: { path: { id: props.id } } })))

// Opening reads it, unless that would end its snooze or stand in for a confirmation.
watch(
  () => item.data,
  (opened) => opened && !opened.read_at && !opened.snoozed_until && !mustConfirm(opened) && change(opened, 'read'),
  { once: true },
)

const pane = ref<HTMLElement>()
onMounted(() => pane.value?.focus({ preventScroll: true }))
</script>

<template>
  <article ref="pane" class="detail" tabindex="-1">
    <div class="bar">
      <IconButton icon="back" :label="t.back" @click="route.item = ''" />
      <ItemActions v-if="item.data && item.error?.status !== 404" :item="item.data" />
    </div>
    <EmptyState v-if="item.error?.status === 404" icon="undo" :text="explain(item.error)" />
    <LoadState v-else-if="!item.data" :of="item" />
    <ItemContent v-else :item="item.data"><ItemLink class="primary" :item="item.data" /></ItemContent>
  </article>
</template>
