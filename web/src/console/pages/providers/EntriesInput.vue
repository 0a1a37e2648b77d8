<!-- Edits names and their values, in order. -->
<script setup lang="ts">
import { Close, Plus } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { reactive, watch } from 'vue'
import { valueText } from '../../lib/json'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'

defineProps<{
  label: string
  secret?: boolean
  /** What an empty value stands for. Without it, one must be given. */
  placeholder?: (name: string) => string | undefined
}>()
const model = defineModel<Record<string, unknown>>()

const t = texts({ add: 'Add', value: 'Value', remove: 'Remove' }, { add: '添加', value: '值', remove: '移除' })
const rows = reactive(Object.entries(model.value ?? {}).map(([name, value]) => ({ name, value })))
watch(rows, () => (model.value = rows.length ? Object.fromEntries(rows.map((row) => [row.name.trim(), row.value])) : undefined))
</script>

<template>
  <div class="entries">
    <div v-for="(row, i) in rows" :key="i" class="entry">
      <ElInput v-model="row.name" :placeholder="words.name" :aria-label="`${label} ${i + 1}: ${words.name}`" required />
      <ElInput
        :model-value="valueText(row.value)"
        :show-password="secret"
        :autocomplete="secret ? 'new-password' : 'off'"
        :placeholder="placeholder?.(row.name) ?? t.value"
        :required="secret && !placeholder?.(row.name)"
        :aria-label="`${label} ${i + 1}: ${t.value}`"
        @update:model-value="row.value = $event"
      />
      <ElButton :icon="Close" text :aria-label="`${t.remove}: ${label} ${i + 1}`" @click="rows.splice(i, 1)" />
    </div>
    <ElButton :icon="Plus" size="small" :aria-label="`${t.add}: ${label}`" @click="rows.push({ name: '', value: '' })">
      {{ t.add }}
    </ElButton>
  </div>
</template>

<style scoped>
.entries {
  display: grid;
  justify-items: start;
  gap: 8px;
  width: 100%;
}
.entry {
  display: grid;
  grid-template-columns: 2fr 3fr auto;
  gap: 8px;
  width: 100%;
}
</style>
