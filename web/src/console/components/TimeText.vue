<script lang="ts">
import { ref } from 'vue'

const tick = ref(0)
setInterval(() => tick.value++, 15_000)
</script>

<script setup lang="ts">
import { computed } from 'vue'
import { formatAgo, formatTime } from '../lib/format'

const props = defineProps<{ time?: string | null; ago?: boolean }>()
const distance = computed(() => (props.time && tick.value >= 0 ? formatAgo(props.time, Date.now()) : ''))
</script>

<template>
  <time v-if="time" :datetime="time" :title="ago ? formatTime(time) : distance">{{ ago ? distance : formatTime(time) }}</time>
  <span v-else class="muted">–</span>
</template>

<style scoped>
time {
  white-space: nowrap;
  font-variant-numeric: tabular-nums;
}
</style>
