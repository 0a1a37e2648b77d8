<script setup lang="ts">
import { ElFormItem, ElOption, ElSelect } from 'element-plus'
import { ref } from 'vue'
import type { Schemas } from '@/api'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatDuration } from '../../lib/format'
import { texts } from '../../lib/text'

const props = defineProps<{ old: Schemas['Key'] }>()
const emit = defineEmits<{ close: []; made: [key: Schemas['Key']] }>()

const t = texts(
  {
    title: `Rotate the key ${props.old.prefix}…`,
    grace: 'The old key works for another',
    none: 'No time: it stops at once',
    hint: `${props.old.application} gets a new key with the same permissions. Put it in place before the old one stops.`,
    submit: 'Rotate',
  },
  {
    title: `轮换密钥 ${props.old.prefix}…`,
    grace: '旧密钥继续有效',
    none: '不保留，立即失效',
    hint: `将为 ${props.old.application} 生成权限相同的新密钥，请在旧密钥失效前完成替换。`,
    submit: '轮换',
  },
)

const hour = 3600
const day = 24 * hour
const grace = ref(day)
const rotate = useAction(
  () => api.POST('/v1/api-keys/{id}/rotate', { params: { path: { id: props.old.id } }, body: { grace_seconds: grace.value } }),
  { inline: true, then: (key) => emit('made', key) },
)
</script>

<template>
  <FormDialog :title="t.title" :action="rotate" :submit-label="t.submit" @submit="rotate.run()" @close="emit('close')">
    <ElFormItem :label="t.grace">
      <ElSelect v-model="grace">
        <ElOption
          v-for="seconds in [0, hour, day, 7 * day, 30 * day, 90 * day]"
          :key="seconds"
          :value="seconds"
          :label="seconds ? formatDuration(seconds * 1000) : t.none"
        />
      </ElSelect>
      <p class="hint">{{ t.hint }}</p>
    </ElFormItem>
  </FormDialog>
</template>
