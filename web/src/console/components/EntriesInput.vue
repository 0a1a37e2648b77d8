<!-- Edits names and their values, in order. -->
<script setup lang="ts">
import { Close, Plus } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { ref, watch } from 'vue'
import { valueText } from '../lib/json'
import { words } from '../lib/names'
import { texts } from '../lib/text'

defineProps<{
  label: string
  secret?: boolean
  /** What an empty value stands for. Without it, one must be given. */
  placeholder?: (name: string) => string | undefined
}>()
const model = defineModel<Record<string, unknown>>()

const t = texts(
  { add: 'Add', value: 'Value', remove: 'Remove', twice: 'A name is given twice. Only its last value counts.' },
  { add: '添加', value: '值', remove: '移除', twice: '名称重复，仅最后一个值生效。' },
)

const rows = ref<{ name: string; value: unknown }[]>([])
const named = () => rows.value.filter(({ name }) => name).map(({ name, value }) => [name, value] as const)
const entered = () => (named().length ? Object.fromEntries(named()) : undefined)
const agree = () => JSON.stringify(model.value) === JSON.stringify(entered())
const stored = () => Object.entries(model.value ?? {}).map(([name, value]) => ({ name, value }))

watch(model, () => agree() || (rows.value = stored()), { immediate: true })
watch(rows, () => agree() || (model.value = entered()), { deep: true })
</script>

<template>
  <div class="entries">
    <div v-for="(row, i) in rows" :key="i" class="entry">
      <ElInput v-model.trim="row.name" :placeholder="words.name" :aria-label="`${label} ${i + 1}: ${words.name}`" required />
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
    <p v-if="new Map(named()).size < named().length" class="hint bad">{{ t.twice }}</p>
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
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
  gap: 8px;
  width: 100%;
}
</style>
