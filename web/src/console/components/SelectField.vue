<!-- A labelled select of a few values, given with their names. While none is set it shows the default. -->
<script setup lang="ts" generic="V extends string">
import { ElFormItem, ElOption, ElSelect } from 'element-plus'

defineProps<{ label: string; names: Record<V, string>; default?: NoInfer<V>; hint?: string; disabled?: boolean }>()
const model = defineModel<V>()
</script>

<template>
  <ElFormItem :label="label">
    <ElSelect
      :model-value="model ?? $props.default"
      :disabled="disabled"
      :empty-values="[undefined]"
      @change="model = $event || undefined"
    >
      <ElOption v-for="(name, value) in names as Record<string, string>" :key="value" :value="value" :label="name" />
    </ElSelect>
    <p v-if="hint" class="hint">{{ hint }}</p>
  </ElFormItem>
</template>
