<!-- A template's data: a field for each variable, or JSON where lists and objects are needed. -->
<script setup lang="ts">
import { ElButton, ElFormItem } from 'element-plus'
import { computed, ref } from 'vue'
import JsonInput from '../../components/JsonInput.vue'
import TextField from '../../components/TextField.vue'
import { valueText } from '../../lib/json'
import { texts } from '../../lib/text'
import { variablesOf } from './variables'

const props = defineProps<{ label: string; template?: object }>()
const model = defineModel<Record<string, unknown>>()

const t = texts(
  { json: 'Edit as JSON', fields: 'Edit as fields', none: 'This template needs no data.', nested: 'Edit this one as JSON.' },
  { json: '以 JSON 编辑', fields: '以表单编辑', none: '此模板没有需要填写的变量。', nested: '请切换到 JSON 编辑此项。' },
)

const asJSON = ref(false)
const names = computed(() => [...new Set([...variablesOf(props.template), ...Object.keys(model.value ?? {})])])
const values = computed(() => new Map(Object.entries(model.value ?? {})))
const isNested = (value: unknown) => typeof value === 'object' && /^[[{]/.test(valueText(value))
</script>

<template>
  <div role="group" :aria-label="label">
    <div class="row head">
      <h3>{{ label }}</h3>
      <ElButton link type="primary" @click="asJSON = !asJSON">{{ asJSON ? t.fields : t.json }}</ElButton>
    </div>
    <ElFormItem v-if="asJSON" label="JSON"><JsonInput v-model="model" placeholder='{"items": [{"name": "A-100"}]}' /></ElFormItem>
    <div v-else-if="names.length" class="fields">
      <TextField
        v-for="name in names"
        :key="name"
        :label="name"
        :model-value="values.get(name)"
        :readonly="isNested(values.get(name))"
        :hint="isNested(values.get(name)) ? t.nested : undefined"
        @update:model-value="model = { ...model, [name]: $event }"
      />
    </div>
    <p v-else class="muted none">{{ t.none }}</p>
  </div>
</template>

<style scoped>
.head {
  justify-content: space-between;
  margin-bottom: 8px;
}
.none {
  margin-bottom: 16px;
}
</style>
