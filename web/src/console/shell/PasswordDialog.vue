<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { computed, reactive, ref } from 'vue'
import FormDialog from '../components/FormDialog.vue'
import { api } from '../lib/api'
import { useAction } from '../lib/data'
import { texts } from '../lib/text'

const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    title: 'Change password',
    present: 'Present password',
    next: 'New password',
    again: 'New password again',
    hint: 'At least 12 characters. Your other sessions will end.',
    differs: 'The two differ.',
    done: 'Password changed',
  },
  {
    title: '修改密码',
    present: '当前密码',
    next: '新密码',
    again: '再次输入新密码',
    hint: '至少 12 个字符。你在其他设备上的登录将失效。',
    differs: '两次输入不一致。',
    done: '密码已修改',
  },
)

const body = reactive({ password: '', new_password: '' })
const again = ref('')
const differs = computed(() => again.value !== body.new_password)
const change = useAction(() => api.PUT('/v1/session/password', { body }), {
  inline: true,
  done: t.done,
  then: () => emit('close'),
})
</script>

<template>
  <FormDialog :title="t.title" :action="change" :disabled="differs" @submit="change.run()" @close="emit('close')">
    <ElFormItem :label="t.present"
      ><ElInput v-model="body.password" type="password" autocomplete="current-password" required
    /></ElFormItem>
    <ElFormItem :label="t.next">
      <ElInput v-model="body.new_password" type="password" autocomplete="new-password" minlength="12" required />
      <p class="hint">{{ t.hint }}</p>
    </ElFormItem>
    <ElFormItem :label="t.again">
      <ElInput v-model="again" type="password" autocomplete="new-password" required />
      <p v-if="again && differs" class="hint bad">{{ t.differs }}</p>
    </ElFormItem>
  </FormDialog>
</template>
