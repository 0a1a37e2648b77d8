<script setup lang="ts">
import { useInbox, type Item } from '../lib/inbox'
import ItemLabels from './ItemLabels.vue'
import MessageBody from './MessageBody.vue'

defineProps<{ item: Item }>()
const { exactly, follow } = useInbox()
</script>

<template>
  <div class="content scroll" tabindex="0" @click="follow($event, item)">
    <h3 v-if="item.title">{{ item.title }}</h3>
    <p class="line">
      <ItemLabels class="grow" :item="item" />
      <time :datetime="item.created_at">{{ exactly(item.created_at) }}</time>
    </p>
    <MessageBody :body="item.body" :format="item.format" />
    <slot />
  </div>
</template>
