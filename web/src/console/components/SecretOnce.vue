<!-- Shows a key or a password that the server will never show again. Only its button closes it, so no slip loses it. -->
<script setup lang="ts">
import { ElButton, ElDialog } from 'element-plus'
import { texts } from '../lib/text'
import CopyText from './CopyText.vue'

defineProps<{ title: string; secret: string; hint?: string }>()
defineEmits<{ close: [] }>()

const t = texts(
  { once: 'Copy it now. It is not shown again.', done: 'I have saved it' },
  { once: '请立即复制保存，关闭后将无法再次查看。', done: '我已保存' },
)
</script>

<template>
  <ElDialog
    model-value
    :title="title"
    width="min(560px, 100% - 24px)"
    top="7vh"
    append-to-body
    :show-close="false"
    :close-on-click-modal="false"
    :close-on-press-escape="false"
  >
    <div class="stack">
      <p class="note warn">{{ t.once }}</p>
      <CopyText :text="secret" />
      <p v-if="hint" class="muted">{{ hint }}</p>
    </div>
    <template #footer>
      <ElButton type="primary" @click="$emit('close')">{{ t.done }}</ElButton>
    </template>
  </ElDialog>
</template>
