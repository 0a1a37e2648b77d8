<!-- A page's form, with a preview that stays in sight beside it. On a narrow screen that comes before the buttons. -->
<script setup lang="ts">
import { ElForm } from 'element-plus'

defineEmits<{ submit: [] }>()

// Enter picks an option or ends a word in many of these fields. Only the button submits.
function keepEnter(event: KeyboardEvent) {
  if (event.target instanceof HTMLInputElement) event.preventDefault()
}
</script>

<template>
  <ElForm label-position="top" class="page" @submit.prevent="$emit('submit')" @keydown.enter="keepEnter">
    <div class="stack"><slot /></div>
    <div class="stack side"><slot name="preview" /></div>
    <div v-if="$slots.end" class="stack"><slot name="end" /></div>
  </ElForm>
</template>

<style scoped>
.page {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-items: start;
  gap: 16px;
}
@media (min-width: 1100px) {
  .page {
    grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
    grid-template-rows: auto 1fr;
  }
  .side {
    position: sticky;
    top: 16px;
    grid-area: 1 / 2 / span 2;
    max-height: calc(100vh - 32px);
    overflow-y: auto;
  }
}
</style>
