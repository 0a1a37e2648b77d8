<script setup lang="ts">
import { computed } from 'vue'
import { useInbox, type Item } from '../lib/inbox'
import { aim } from '../lib/markup'
import SvgIcon from './SvgIcon.vue'

const props = defineProps<{ item: Item }>()
const { t, options } = useInbox()
const link = computed(() => (props.item.url ? aim(props.item.url, options['link-base']) : {}))
</script>

<template>
  <a v-if="link.href" class="button" v-bind="link">{{ t.openLink }}<SvgIcon name="link" /></a>
</template>
