<!-- Edits a JSON object as text. While the text is not one, the model keeps its last value and the form cannot be sent. -->
<script setup lang="ts">
import { ElInput, type InputInstance } from 'element-plus'
import { ref, toRaw, watch } from 'vue'
import { parseJSON } from '../lib/json'
import { texts } from '../lib/text'

defineProps<{ placeholder?: string; disabled?: boolean; rows?: number }>()
const model = defineModel<Record<string, unknown>>()

const notAnObject = texts(
  'This must be a JSON object, such as {"order_no": "PO-7"}.',
  '请输入 JSON 对象，例如 {"order_no": "PO-7"}。',
)
const input = ref<InputInstance>()
const text = ref('')
const wrong = ref(false)
let own: unknown

watch(wrong, () => input.value?.textarea?.setCustomValidity(wrong.value ? notAnObject : ''))
watch(
  model,
  (value) => {
    if (toRaw(value) === own) return
    own = toRaw(value)
    text.value = value ? JSON.stringify(own, null, 2) : ''
    wrong.value = false
  },
  { immediate: true },
)

function read(typed: string) {
  try {
    const value = typed.trim() ? parseJSON(typed) : undefined
    wrong.value = value !== undefined && !typed.trim().startsWith('{')
    if (!wrong.value) model.value = own = value as Record<string, unknown> | undefined
  } catch {
    wrong.value = true
  }
}
</script>

<template>
  <div class="json">
    <ElInput
      ref="input"
      v-model="text"
      class="code"
      type="textarea"
      :autosize="{ minRows: rows ?? 3, maxRows: 20 }"
      :placeholder="placeholder"
      :disabled="disabled"
      spellcheck="false"
      @input="read"
    />
    <p v-if="wrong" class="hint bad" role="alert">{{ notAnObject }}</p>
  </div>
</template>

<style scoped>
.json {
  width: 100%;
}
</style>
