<!-- A value to paste elsewhere, with a button that copies it. -->
<script setup lang="ts">
import { CopyDocument } from '@element-plus/icons-vue'
import { ElButton, ElMessage } from 'element-plus'
import { ref } from 'vue'
import { texts } from '../lib/text'

const props = defineProps<{ text: string }>()
const t = texts(
  { copy: 'Copy', copied: 'Copied', byHand: 'The browser does not allow copying. The text is selected: copy it yourself.' },
  { copy: '复制', copied: '已复制', byHand: '浏览器不允许自动复制。内容已选中，请手动复制。' },
)
const shown = ref<HTMLElement>()

async function copy() {
  try {
    await navigator.clipboard.writeText(props.text)
  } catch {
    // Without TLS there is no navigator.clipboard.
    if (shown.value) getSelection()?.selectAllChildren(shown.value)
    if (!document.execCommand('copy')) return void ElMessage.warning(t.byHand)
  }
  ElMessage.success(t.copied)
}
</script>

<template>
  <div class="copy">
    <code ref="shown">{{ text }}</code>
    <ElButton :icon="CopyDocument" @click="copy">{{ t.copy }}</ElButton>
  </div>
</template>

<style scoped>
.copy {
  display: flex;
  align-items: center;
  gap: 12px;
  width: 100%;
  padding: 8px 8px 8px 12px;
  border-radius: 8px;
  background: var(--sunken);
}
code {
  flex: 1;
  line-height: 1.5;
  user-select: all;
}
</style>
