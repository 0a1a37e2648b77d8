<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'

defineProps<{ placeholder: string }>()
const reason = defineModel<string>({ required: true })

const hint = texts('Required. It is kept in the audit log, with your name.', '必填，将与你的用户名一起记入审计日志。')
</script>

<template>
  <ElFormItem :label="words.reason">
    <ElInput v-model="reason" :placeholder required pattern=".*\S.*" maxlength="500" />
    <p class="hint">{{ hint }}</p>
  </ElFormItem>
</template>
