<!-- Edits a topic, or creates one if start has no key. -->
<script setup lang="ts">
import { ElCheckbox, ElFormItem } from 'element-plus'
import { ref, watch } from 'vue'
import type { Schemas } from '@/api'
import DurationField from '../../../components/DurationField.vue'
import FormDialog from '../../../components/FormDialog.vue'
import SelectField from '../../../components/SelectField.vue'
import TextField from '../../../components/TextField.vue'
import { parseDuration } from '../../../lib/format'
import { words } from '../../../lib/names'
import { texts } from '../../../lib/text'
import { topicEntry } from '../entries'
import { terms } from '../names'
import { useForm } from '../save'

const props = defineProps<{ start: Schemas['Topic'] }>()
const emit = defineEmits<{ close: [] }>()

const t = texts(
  {
    add: 'New topic',
    edit: 'Edit topic',
    key: 'Key',
    keyHint: 'As notifications name it, such as “order”. It cannot be changed later.',
    description: 'Description',
    descriptionHint: 'Users see the name and the description in their settings.',
    mandatory: 'Mandatory',
    mandatoryHint: 'Nobody can mute it, and only caps that name it count. Quiet hours and the suppression list still apply.',
    repeats: { rules: 'As in the rules', never: 'Always send them', own: 'Skip them for a time of its own' },
    window: 'Skip for',
  },
  {
    add: '新建主题',
    edit: '编辑主题',
    key: '标识',
    keyHint: '发送通知时填写的主题，例如“order”，创建后不能修改。',
    description: '说明',
    descriptionHint: '名称和说明会显示在用户的通知设置中。',
    mandatory: '必收',
    mandatoryHint: '任何人都不能屏蔽，且只受专门针对它的频次上限约束。免打扰时段和禁发名单仍然有效。',
    repeats: { rules: '跟随全局规则', never: '不去重', own: '单独设置去重时长' },
    window: '去重时长',
  },
)

const exists = !!props.start.key
const { form, save } = useForm(
  props.start,
  exists,
  ({ key }) => topicEntry(key),
  () => emit('close'),
)

const repeats = ref<keyof typeof t.repeats>(!form.repeat_window ? 'rules' : parseDuration(form.repeat_window) ? 'own' : 'never')
watch(repeats, (choice) => (form.repeat_window = { rules: undefined, never: '0s', own: '10m' }[choice]))
</script>

<template>
  <FormDialog
    :title="exists ? t.edit : t.add"
    :action="save"
    :submit-label="exists ? words.save : terms.create"
    @submit="save.run()"
    @close="emit('close')"
  >
    <TextField v-model="form.key" :label="t.key" :hint="exists ? undefined : t.keyHint" :disabled="exists" required />
    <TextField v-model="form.name" :label="words.name" maxlength="100" />
    <TextField v-model="form.description" :label="t.description" :hint="t.descriptionHint" :rows="2" maxlength="500" />
    <ElFormItem>
      <ElCheckbox v-model="form.mandatory">{{ t.mandatory }}</ElCheckbox>
      <p class="hint">{{ t.mandatoryHint }}</p>
    </ElFormItem>
    <SelectField v-model="repeats" :label="terms.repeats" :names="t.repeats" />
    <DurationField v-if="repeats === 'own'" v-model="form.repeat_window" :label="t.window" required />
  </FormDialog>
</template>
