<!-- One member of an audience, with the name that the directory has for it. -->
<script setup lang="ts">
import { Close } from '@element-plus/icons-vue'
import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { texts } from '../../lib/text'

const props = defineProps<{ kind: keyof Schemas['Audience']; id: string }>()
defineEmits<{ remove: [] }>()

const entry = useData(
  () => ['directory-entry', props.kind, props.id],
  () => {
    const params = { path: { id: props.id } }
    return props.kind === 'stations' ? api.GET('/v1/stations/{id}', { params }) : api.GET('/v1/recipients/{id}', { params })
  },
  { when: () => props.kind === 'stations' || props.kind === 'recipients' },
)
</script>

<template>
  <li>
    <span>
      {{ entry.data?.name }} <span class="mono" :class="{ muted: entry.data?.name }">{{ id }}</span>
    </span>
    <button type="button" :aria-label="texts(`Remove ${id}`, `移除 ${id}`)" @click="$emit('remove')">
      <Close aria-hidden="true" />
    </button>
  </li>
</template>

<style scoped>
li {
  display: inline-flex;
  align-items: center;
  padding-left: 10px;
  border-radius: 6px;
  background: var(--sunken);
  font-size: 13px;
  overflow-wrap: anywhere;
}
button {
  display: flex;
  flex: none;
  padding: 7px;
  border: 0;
  background: none;
  color: var(--muted);
  cursor: pointer;
}
button:hover {
  color: var(--bad);
}
svg {
  width: 12px;
}
</style>
