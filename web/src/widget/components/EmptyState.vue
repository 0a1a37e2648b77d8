<script setup lang="ts">
import type { IconName } from '../lib/icons'
import { useInbox } from '../lib/inbox'
import SvgIcon from './SvgIcon.vue'

defineProps<{ icon: IconName; text: string; retry?: () => unknown }>()
const { t } = useInbox()
</script>

<template>
  <div class="empty" :role="retry && 'alert'">
    <SvgIcon :name="icon" />
    <p>{{ text }}</p>
    <button v-if="retry" type="button" class="button" @click="retry">{{ t.retry }}</button>
  </div>
</template>
