<script setup lang="ts">
import { ref, watch } from 'vue'
import { headline, surfacedAt, useInbox, type Item } from '../lib/inbox'
import { excerpt } from '../lib/markup'
import ItemActions from './ItemActions.vue'
import ItemLabels from './ItemLabels.vue'

const props = defineProps<{ item: Item; pinned: boolean }>()
const { t, route, ago, exactly } = useInbox()

const opener = ref<HTMLElement>()
watch(
  () => route.item,
  (now, before) => !now && before === props.item.id && opener.value?.focus(),
  { flush: 'post' },
)
</script>

<template>
  <li class="item" :class="{ unread: !item.read_at, current: item.id === route.item }">
    <button ref="opener" class="opener" :aria-current="item.id === route.item" @click="route.item = item.id">
      <span v-if="!item.read_at" class="dot" role="img" :aria-label="t.views.unread" />
      <span class="line">
        <span class="title clamp grow">{{ headline(item) }}</span>
        <time :datetime="item.created_at" :title="exactly(item.created_at)">{{ ago(surfacedAt(item)) }}</time>
      </span>
      <span v-if="item.title && item.body" class="clamp muted">{{ excerpt(item) }}</span>
      <ItemLabels :item="item" :pinned="pinned" />
    </button>
    <ItemActions :item="item" />
  </li>
</template>
