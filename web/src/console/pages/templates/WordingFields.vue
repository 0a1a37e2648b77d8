<!-- The text at one level of a template. What an overriding level leaves unset comes from the one above. -->
<script setup lang="ts">
import { computed } from 'vue'
import SelectField from '../../components/SelectField.vue'
import TextField from '../../components/TextField.vue'
import { texts } from '../../lib/text'
import { fieldNames, formatNames } from '../sending/message'
import type { Override } from './definition'

const props = defineProps<{ overrides?: boolean; readonly?: boolean }>()
const wording = defineModel<Pick<Override, 'title' | 'body' | 'format' | 'url'>>({ required: true })

const t = texts({ inherited: 'Inherited', empty: 'Set to be empty' }, { inherited: '沿用上一级', empty: '已设为空' })

const placeholder = (text?: string | null) => (text === '' ? t.empty : props.overrides ? t.inherited : undefined)
const formats = computed<typeof formatNames>(() => (props.overrides ? { '': t.inherited, ...formatNames } : formatNames))
</script>

<template>
  <TextField
    v-model="wording.title"
    :label="fieldNames.title"
    :placeholder="placeholder(wording.title)"
    :readonly="readonly"
    class="code"
  />
  <TextField
    v-model="wording.body"
    :label="fieldNames.body"
    :placeholder="placeholder(wording.body)"
    :readonly="readonly"
    :rows="5"
    class="code"
    spellcheck="false"
  />
  <div class="fields">
    <SelectField
      v-model="wording.format"
      :label="fieldNames.format"
      :names="formats"
      :default="overrides ? ('' as never) : 'text'"
      :disabled="readonly"
    />
    <TextField
      v-model="wording.url"
      :label="fieldNames.url"
      :placeholder="placeholder(wording.url)"
      :readonly="readonly"
      class="code"
    />
  </div>
</template>
