<!-- How many of a notification's deliveries are in each state that has any. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api'
import { formatNumber } from '../../lib/format'
import { stateNames, statusTones, type State } from '../../lib/names'

const props = defineProps<{ counts: Schemas['Counts'] }>()
const states = computed(() => (Object.keys(stateNames) as State[]).filter((state) => props.counts[state]))
</script>

<template>
  <div class="row">
    <span v-for="state in states" :key="state" class="muted">
      <strong class="toned" :class="statusTones[state]">{{ formatNumber(counts[state]) }}</strong> {{ stateNames[state] }}
    </span>
  </div>
</template>

<style scoped>
.row {
  gap: 0 10px;
  max-width: 15em;
  font-size: 13px;
}
</style>
