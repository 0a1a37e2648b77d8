<!-- A form in a dialog. Enter submits it, and it stays open until the answer has come, with its error if it fails. -->
<script setup lang="ts">
import { ElButton, ElDialog, ElForm } from 'element-plus'
import { onUnmounted, ref } from 'vue'
import { words } from '../lib/names'
import ErrorNote from './ErrorNote.vue'

defineProps<{
  title: string
  action: { busy: boolean; error: unknown }
  submitLabel?: string
  disabled?: boolean
  wide?: boolean
}>()
defineEmits<{ submit: []; close: [] }>()

const fields = ref<HTMLElement>()

function focusFirst() {
  if (fields.value?.contains(document.activeElement)) return
  fields.value?.querySelector<HTMLElement>(':is(input, textarea):not(:disabled, [hidden])')?.focus()
}

// The dialog is removed, not closed, so it cannot give the focus back itself.
const opener = document.activeElement
onUnmounted(() => opener instanceof HTMLElement && opener.focus())
</script>

<template>
  <ElDialog
    model-value
    :title="title"
    :width="`min(${wide ? 760 : 480}px, 100% - 24px)`"
    top="7vh"
    append-to-body
    :close-on-click-modal="false"
    :before-close="(close) => action.busy || close()"
    @opened="focusFirst"
    @close="$emit('close')"
  >
    <ElForm label-position="top" @submit.prevent="disabled || $emit('submit')">
      <div ref="fields"><slot /></div>
      <ErrorNote :error="action.error" />
      <div class="row buttons">
        <ElButton :disabled="action.busy" @click="$emit('close')">{{ words.cancel }}</ElButton>
        <ElButton type="primary" native-type="submit" :loading="action.busy" :disabled="disabled">{{
          submitLabel ?? words.save
        }}</ElButton>
      </div>
    </ElForm>
  </ElDialog>
</template>

<style scoped>
.buttons {
  justify-content: flex-end;
  margin-top: 16px;
}
</style>
