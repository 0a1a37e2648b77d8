<!-- One of a type's settings, with the control that its kind calls for. -->
<script setup lang="ts">
import { ElButton, ElCheckbox, ElFormItem, ElInput, ElInputNumber, ElOption, ElSelect } from 'element-plus'
import { computed, ref, type Ref } from 'vue'
import type { Schemas } from '@/api'
import CopyText from '../../components/CopyText.vue'
import EntriesInput from '../../components/EntriesInput.vue'
import JsonInput from '../../components/JsonInput.vue'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { choiceName, settingWords } from './settingWords'

const props = defineProps<{ type: string; setting: Schemas['ProviderSetting']; hidden: string[] }>()
const model = defineModel<unknown>()
const dropped = defineModel<boolean>('dropped')

const t = texts(
  {
    stored: 'Stored. Type only to replace it',
    drop: 'Remove the stored one',
    hiddenParts: 'Its user, password or query is stored and not shown. It stays unless you edit this address.',
    lostParts: 'The stored user, password or query will be removed. Write the whole address.',
    dropParts: 'Remove what is hidden',
    generate: 'Generate',
    copyNow: 'Copy it now: once saved, it is not shown again.',
    usual: 'Default',
  },
  {
    stored: '已保存，不修改请留空',
    drop: '清除已保存的值',
    hiddenParts: '地址中的用户名、密码或查询参数已保存但不显示，不修改此地址则保持不变。',
    lostParts: '已保存的用户名、密码或查询参数将被清除，请填写完整地址。',
    dropParts: '清除隐藏部分',
    generate: '随机生成',
    copyNow: '请立即复制，保存后将无法再次查看。',
    usual: '默认',
  },
)

const { name, kind, required, choices } = props.setting
const { label, help, example } = settingWords(props.type, name)
const stored = props.hidden.includes(name)
const shown = model.value

// The setting's kind says which of these its value is.
const text = model as Ref<string | undefined>
const number = model as Ref<number | undefined>
const flag = model as Ref<boolean | undefined>
const object = model as Ref<Record<string, unknown> | undefined>

const wide = ['json', 'texts', 'secrets'].includes(kind) || ['url', 'ca'].includes(name)

// These secrets are ours to choose, where the others are issued by the provider.
const generators: Record<string, (random: string) => string> = {
  'webhook secret': (random) => 'whsec_' + random,
  receipt_token: (random) => random.replace(/\W/g, ''),
}
const generator = generators[`${props.type} ${name}`] ?? generators[name]
const generated = ref<string>()
const untouched = computed(() => (model.value || undefined) === shown)

function generate() {
  model.value = generated.value = generator?.(btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(32)))))
}
</script>

<template>
  <div class="setting" :class="{ wide }">
    <ElFormItem :label="label" :class="{ 'is-required': required }">
      <ElSelect v-if="choices" v-model="text" :placeholder="required ? '' : t.usual" :clearable="!required">
        <ElOption v-for="choice in choices" :key="choice" :value="choice" :label="choiceName(name, choice)" />
      </ElSelect>
      <ElSelect v-else-if="kind === 'boolean'" v-model="flag" :placeholder="t.usual" clearable>
        <ElOption :value="true" :label="words.yes" />
        <ElOption :value="false" :label="words.no" />
      </ElSelect>
      <ElInputNumber v-else-if="kind === 'integer'" v-model="number" :precision="0" :controls="false" align="left" />
      <JsonInput v-else-if="kind === 'json'" v-model="object" :placeholder="example" :rows="2" />
      <EntriesInput
        v-else-if="kind === 'texts' || kind === 'secrets'"
        v-model="object"
        :label="label"
        :secret="kind === 'secrets'"
        :placeholder="(entry) => (hidden.includes(`${name}.${entry}`) ? t.stored : undefined)"
      />
      <ElInput
        v-else-if="kind === 'secret'"
        v-model="text"
        show-password
        autocomplete="new-password"
        :placeholder="stored && !dropped ? t.stored : ''"
        :required="required && !stored"
      >
        <template v-if="generator" #append>
          <ElButton @click="generate">{{ t.generate }}</ElButton>
        </template>
      </ElInput>
      <ElInput
        v-else
        v-model="text"
        :type="name === 'ca' ? 'textarea' : 'text'"
        :placeholder="example"
        :required="required"
        autocapitalize="off"
        spellcheck="false"
      />
      <p v-if="help" class="hint">{{ help }}</p>
      <p v-if="stored && kind === 'url'" class="hint" :class="{ bad: !untouched }">
        {{ untouched ? t.hiddenParts : t.lostParts }}
      </p>
    </ElFormItem>
    <ElCheckbox v-if="stored && untouched && (kind === 'url' || !required)" v-model="dropped" size="small">
      {{ kind === 'url' ? t.dropParts : t.drop }}
    </ElCheckbox>
    <template v-if="generated && generated === text">
      <CopyText :text="generated" />
      <p class="hint">{{ t.copyNow }}</p>
    </template>
  </div>
</template>

<style scoped>
.setting {
  min-width: 0;
  margin-bottom: 16px;
}
.wide {
  grid-column: 1 / -1;
}
.setting > .el-form-item {
  margin-bottom: 0;
}
</style>
