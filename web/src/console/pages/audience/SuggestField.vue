<!-- A text field that suggests values and takes any other. -->
<script setup lang="ts">
import { useId } from 'vue'
import TextField from '../../components/TextField.vue'

defineOptions({ inheritAttrs: false })
defineProps<{ label: string; choices: { value: string; name?: string }[] }>()
const model = defineModel<string | number>()
const id = useId()
</script>

<template>
  <div>
    <TextField v-bind="$attrs" v-model="model" :label="label" :list="id" />
    <datalist :id="id">
      <option v-for="{ value, name } in choices" :key="value" :value="value">{{ name }}</option>
    </datalist>
  </div>
</template>
