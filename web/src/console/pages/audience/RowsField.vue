<!-- A list in a form, whose rows can be added and removed. -->
<script setup lang="ts" generic="T extends object">
import { Delete, Plus } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { nextTick, ref, toRaw } from 'vue'
import { terms } from './names'

const props = defineProps<{ label: string; hint: string; addLabel: string; blank: () => NoInfer<T>; max: number }>()
const rows = defineModel<T[]>()
defineSlots<{ default(slot: { row: T }): unknown }>()

const root = ref<HTMLElement>()

// A row's fields keep what was typed in them, so they must follow it when one above is removed.
const keys = new WeakMap<T, symbol>()
function keyOf(row: T) {
  const key = keys.get(toRaw(row)) ?? Symbol()
  keys.set(toRaw(row), key)
  return key
}

async function change(next: T[], focus: string) {
  rows.value = next
  await nextTick()
  root.value?.querySelector<HTMLElement>(focus)?.focus()
}
const add = () => change([...(rows.value ?? []), props.blank()], '.entry:last-of-type input')
const remove = (at: number) => change(rows.value?.filter((_, i) => i !== at) ?? [], '.add')
</script>

<template>
  <fieldset ref="root">
    <legend>{{ label }}</legend>
    <p class="hint">{{ hint }}</p>
    <div v-for="(row, i) in rows" :key="keyOf(row)" class="entry" role="group" :aria-label="`${label} ${i + 1}`">
      <div class="fields"><slot :row="row" /></div>
      <ElButton text :icon="Delete" :aria-label="terms.remove" @click="remove(i)" />
    </div>
    <ElButton class="add" :icon="Plus" :disabled="(rows?.length ?? 0) >= max" @click="add">{{ addLabel }}</ElButton>
  </fieldset>
</template>

<style scoped>
fieldset {
  min-width: 0;
  margin: 0 0 16px;
  padding: 0;
  border: 0;
}
legend {
  padding: 0;
  font-weight: 500;
}
.hint {
  margin: 2px 0 8px;
}
.entry {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: start;
  margin-bottom: 8px;
  padding: 12px 4px 0 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.entry > .fields {
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 220px), 1fr));
}
.entry > .el-button {
  margin: 26px 0 0 4px;
}
</style>
