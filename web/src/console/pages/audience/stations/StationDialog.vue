<!-- Edits a station, or creates one if start has no id. -->
<script setup lang="ts">
import { ElFormItem } from 'element-plus'
import type { Schemas } from '@/api'
import FormDialog from '../../../components/FormDialog.vue'
import JsonInput from '../../../components/JsonInput.vue'
import TextField from '../../../components/TextField.vue'
import { words } from '../../../lib/names'
import { texts } from '../../../lib/text'
import { stationEntry } from '../entries'
import { terms } from '../names'
import { useForm } from '../save'

const props = defineProps<{ start: Schemas['Station'] }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    add: 'New station',
    edit: 'Edit station',
    id: 'As your applications name it. It cannot be changed later.',
    attributes: 'Any JSON object, such as {"region": "east"}.',
  },
  {
    add: '新建服务站',
    edit: '编辑服务站',
    id: '与业务系统中的 ID 一致，创建后不能修改。',
    attributes: '任意 JSON 对象，例如 {"region": "east"}。',
  },
)

const exists = !!props.start.id
const { form, save } = useForm(
  props.start,
  exists,
  ({ id }) => stationEntry(id),
  () => emit('close'),
)
</script>

<template>
  <FormDialog
    :title="exists ? t.edit : t.add"
    :action="save"
    :submit-label="exists ? words.save : terms.create"
    @submit="save.run()"
    @close="emit('close')"
  >
    <TextField v-model="form.id" :label="terms.id" :hint="exists ? undefined : t.id" :disabled="exists" required />
    <TextField v-model="form.name" :label="words.name" maxlength="200" />
    <ElFormItem :label="terms.attributes">
      <JsonInput v-model="form.attributes" />
      <p class="hint">{{ t.attributes }}</p>
    </ElFormItem>
  </FormDialog>
</template>
