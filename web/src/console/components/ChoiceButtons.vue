<!-- One of a few values, given with their names, as a row of buttons. -->
<script setup lang="ts" generic="V extends string">
import { ElRadioButton, ElRadioGroup } from 'element-plus'

defineProps<{ label: string; names: Record<V, string>; small?: boolean }>()
const model = defineModel<V>({ required: true })
</script>

<template>
  <ElRadioGroup
    :model-value="model"
    :aria-label="label"
    :size="small ? 'small' : undefined"
    @update:model-value="model = $event as V"
  >
    <ElRadioButton v-for="(name, value) in names as Record<string, string>" :key="value" :value="value">{{ name }}</ElRadioButton>
  </ElRadioGroup>
</template>
