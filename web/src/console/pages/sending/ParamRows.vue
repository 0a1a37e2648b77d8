<!-- The values that fill an approved template, in the order in which they are written. -->
<script setup lang="ts">
import { Close, Plus } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { ref, watch } from 'vue'
import { valueText } from '../../lib/json'
import { texts } from '../../lib/text'

const model = defineModel<Record<string, unknown>>()

const t = texts(
  {
    name: (n: number) => `Name of parameter ${n}`,
    value: (n: number) => `Value of parameter ${n}`,
    remove: (n: number) => `Remove parameter ${n}`,
    names: 'Name',
    values: 'Value',
    add: 'Add a parameter',
    twice: 'A name is given twice. Only its last value counts.',
  },
  {
    name: (n) => `参数 ${n} 的名称`,
    value: (n) => `参数 ${n} 的值`,
    remove: (n) => `移除参数 ${n}`,
    names: '参数名',
    values: '参数值',
    add: '添加模板参数',
    twice: '参数名重复，仅最后一个值生效。',
  },
)

const rows = ref<[name: string, value: unknown][]>([])
const named = () => rows.value.filter(([name]) => name)
const params = () => (named().length ? Object.fromEntries(named()) : undefined)
const agree = () => JSON.stringify(model.value) === JSON.stringify(params())

watch(model, (value) => agree() || (rows.value = Object.entries(value ?? {})), { immediate: true })
watch(rows, () => agree() || (model.value = params()), { deep: true })
</script>

<template>
  <div class="params">
    <div v-for="(row, i) in rows" :key="i" class="pair">
      <ElInput v-model.trim="row[0]" :aria-label="t.name(i + 1)" :placeholder="t.names" required />
      <ElInput
        :model-value="valueText(row[1])"
        :aria-label="t.value(i + 1)"
        :placeholder="t.values"
        @update:model-value="row[1] = $event"
      />
      <ElButton :icon="Close" text :aria-label="t.remove(i + 1)" @click="rows.splice(i, 1)" />
    </div>
    <p v-if="new Map(named()).size < named().length" class="hint bad">{{ t.twice }}</p>
    <div>
      <ElButton :icon="Plus" link type="primary" @click="rows.push(['', ''])">{{ t.add }}</ElButton>
    </div>
  </div>
</template>

<style scoped>
.params {
  display: grid;
  gap: 8px;
  margin-bottom: 16px;
}
.pair {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) auto;
  gap: 8px;
}
</style>
