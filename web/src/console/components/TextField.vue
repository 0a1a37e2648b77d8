<!-- A labelled input for an optional value. Emptied, it is undefined; untouched, it keeps its type and digits. -->
<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { valueText } from '../lib/json'

defineOptions({ inheritAttrs: false })
defineProps<{ label: string; modelValue: unknown; hint?: string; rows?: number }>()
defineEmits<{ 'update:modelValue': [value: string | undefined] }>()
</script>

<template>
  <ElFormItem :label="label">
    <ElInput
      v-bind="{ ...(rows && { type: 'textarea', autosize: { minRows: rows, maxRows: 20 } }), ...$attrs }"
      :model-value="valueText(modelValue)"
      @update:model-value="$emit('update:modelValue', $event || undefined)"
    />
    <p v-if="hint" class="hint">{{ hint }}</p>
  </ElFormItem>
</template>
