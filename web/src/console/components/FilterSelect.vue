<!-- A filter with a few values, given with their names. -->
<script setup lang="ts" generic="V extends string">
import { ElOption, ElSelect } from 'element-plus'
import { texts } from '../lib/text'

defineProps<{ label: string; names: Partial<Record<V, string>> }>()
const model = defineModel<V>()
</script>

<template>
  <ElSelect
    :model-value="model"
    class="filter short"
    :placeholder="label"
    :aria-label="label"
    @change="model = $event || undefined"
  >
    <ElOption value="" :label="texts('All', '全部')" />
    <ElOption v-for="(name, value) in names as Record<string, string>" :key="value" :value="value" :label="name" />
  </ElSelect>
</template>
