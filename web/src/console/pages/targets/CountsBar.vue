<!-- How many deliveries are in each state, as a bar and as links to them. -->
<script setup lang="ts">
import { computed } from 'vue'
import { RouterLink, type RouteLocationRaw } from 'vue-router'
import type { Schemas } from '@/api'
import { formatNumber } from '../../lib/format'
import { stateNames, statusTones, type State } from '../../lib/names'

const props = defineProps<{
  counts: Schemas['Counts']
  link: (state: State) => RouteLocationRaw
  /** How many more are still to be made. They leave a part of the bar empty. */
  rest?: number
}>()

const order: State[] = ['succeeded', 'failed', 'unknown', 'processing', 'pending', 'skipped', 'canceled']
const states = computed(() => order.filter((state) => props.counts[state] > 0))
</script>

<template>
  <div class="stack">
    <div class="bar" aria-hidden="true">
      <span v-for="state in states" :key="state" :class="statusTones[state]" :style="{ flexGrow: counts[state] }" />
      <span v-if="rest" :style="{ flexGrow: rest }" />
    </div>
    <div class="row counts">
      <RouterLink v-for="state in states" :key="state" :to="link(state)" :class="statusTones[state]">
        <strong class="toned">{{ formatNumber(counts[state]) }}</strong> {{ stateNames[state] }}
      </RouterLink>
    </div>
  </div>
</template>

<style scoped>
.bar {
  display: flex;
  gap: 2px;
  height: 10px;
  overflow: hidden;
  border-radius: 5px;
  background: var(--sunken);
}
.bar span {
  min-width: 4px;
  background: var(--tone, transparent);
  transition: flex-grow 0.4s;
}
.counts {
  gap: 4px 28px;
}
a {
  color: var(--muted);
}
strong {
  margin-right: 2px;
  font-size: 22px;
  font-variant-numeric: tabular-nums;
}
</style>
