<script setup lang="ts">
import { useInbox } from '../lib/inbox'
import type { Loaded } from '../lib/load'
import EmptyState from './EmptyState.vue'

// What stands in for an answer that has not come.
defineProps<{ of?: Loaded<unknown> }>()
const { t, explain } = useInbox()
</script>

<template>
  <EmptyState v-if="of?.error" icon="alert" :text="explain(of.error)" :retry="of.reload" />
  <div v-else class="skeleton" role="progressbar" :aria-label="t.loading"><i v-for="line in 8" :key="line" /></div>
</template>
