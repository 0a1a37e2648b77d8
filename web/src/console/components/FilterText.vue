<!-- A text filter. It takes effect on Enter, or once typing has paused. -->
<script setup lang="ts">
import { Search } from '@element-plus/icons-vue'
import { ElInput } from 'element-plus'
import { onUnmounted, ref, watch } from 'vue'

defineProps<{ label: string }>()
const model = defineModel<string | number>()
const typed = ref('')
let timer: number | undefined

watch(model, (value = '') => String(value) === typed.value.trim() || (typed.value = String(value)), { immediate: true })
onUnmounted(() => clearTimeout(timer))

function apply() {
  clearTimeout(timer)
  model.value = typed.value.trim() || undefined
}

function applySoon() {
  clearTimeout(timer)
  timer = window.setTimeout(apply, 400)
}
</script>

<template>
  <ElInput
    v-model="typed"
    class="filter"
    :placeholder="label"
    :aria-label="label"
    :prefix-icon="Search"
    clearable
    @input="applySoon"
    @change="apply"
  />
</template>
