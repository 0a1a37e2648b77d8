<script setup lang="ts">
import { ElFormItem, ElInput, ElInputNumber, ElInputTag, ElRadio, ElRadioGroup, type InputInstance } from 'element-plus'
import { computed, reactive, ref, watch } from 'vue'
import type { Schemas } from '@/api'
import DataState from '../../components/DataState.vue'
import FoldedSection from '../../components/FoldedSection.vue'
import FormDialog from '../../components/FormDialog.vue'
import TextField from '../../components/TextField.vue'
import { api } from '../../lib/api'
import { useAction, useData } from '../../lib/data'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { draftOf, editOf } from './draft'
import { at, limitNames, typeName, typeWords, type Provider } from './providers'
import SettingField from './SettingField.vue'

const props = defineProps<{ existing?: Provider }>()
const emit = defineEmits<{ saved: [provider: Provider]; close: [] }>()

const t = texts(
  {
    choose: 'Add a provider',
    add: (type: string) => `Add a provider: ${type}`,
    edit: (name: string) => `Edit ${name}`,
    next: 'Next',
    nameHint: 'Notifications and templates refer to it by this name, so it cannot be changed later.',
    groupHint: 'Providers of one channel and group stand in for each other.',
    priorityHint: 'The lowest is used first.',
    more: 'Network, limits and retries',
    concurrencyHint: 'From each server.',
    rateHint: 'The excess waits.',
    timeoutHint: 'For one call, such as 10s or 1m.',
    retryHint: 'One more attempt after each, such as 30s, 5m or 1h. Press Enter after each. Without any, there is one attempt.',
    statusOfHint: 'An application’s name. The provider then carries that application’s results, and no notifications.',
  },
  {
    choose: '添加服务商',
    add: (type) => `添加服务商：${type}`,
    edit: (name) => `编辑 ${name}`,
    next: '下一步',
    nameHint: '通知和模板通过此名称引用该服务商，创建后不可修改。',
    groupHint: '同渠道、同组的服务商互为备用。',
    priorityHint: '数字小的优先使用。',
    more: '网络、限流与重试',
    concurrencyHint: '每个节点同时进行的调用数。',
    rateHint: '超出部分排队等待。',
    timeoutHint: '单次调用，例如 10s、1m。',
    retryHint: '每个间隔后重试一次，例如 30s、5m、1h，每输入一个按回车。留空则不重试。',
    statusOfHint: '填写应用名称后，该服务商只向此应用回调发送结果，不再发送通知。',
  },
)

// The page goes on refreshing the provider, but the form is about the one that it was opened with.
const original = props.existing
const draft = reactive(draftOf(original))
const name = ref(original?.name ?? '')
const chosen = ref(!!draft.type)
const nameInput = ref<InputInstance>()
watch(nameInput, (input) => input?.focus())

const types = useData(
  () => ['provider-types'],
  () => api.GET('/v1/provider-types'),
)
const typeNames = computed(() => {
  const order = Object.keys(typeWords)
  return types.data?.items.map((type) => type.name).sort((a, b) => order.indexOf(a) - order.indexOf(b))
})
const settings = computed(() => types.data?.items.find((type) => type.name === draft.type)?.settings ?? [])
const isRare = ({ name }: Schemas['ProviderSetting']) => ['base_url', 'proxy_url', 'ca'].includes(name)
const rank = (s: Schemas['ProviderSetting']) => (s.name === 'channel' ? 0 : s.required && s.kind !== 'json' ? 1 : 2)
const common = computed(() => settings.value.filter((s) => !isRare(s)).sort((a, b) => rank(a) - rank(b)))

const field = (setting: Schemas['ProviderSetting']) => ({ type: draft.type, setting, hidden: original?.hidden ?? [] })
const whole = { precision: 0, controls: false, align: 'left' } as const
const title = computed(() => (original ? t.edit(original.name) : chosen.value ? t.add(typeName(draft.type)) : t.choose))
const save = useAction(() => api.PUT('/v1/providers/{name}', { ...at(name.value.trim()), body: editOf(draft, original) }), {
  inline: true,
  done: words.saved,
  then: (provider) => emit('saved', provider),
})
</script>

<template>
  <FormDialog
    :title="title"
    :action="save"
    :submit-label="chosen ? undefined : t.next"
    :disabled="!draft.type || !types.ready"
    wide
    @submit="chosen ? save.run() : (chosen = true)"
    @close="emit('close')"
  >
    <DataState :source="types">
      <ElRadioGroup v-if="!chosen" v-model="draft.type" class="choices" :aria-label="limitNames.type">
        <ElRadio v-for="type in typeNames" :key="type" :value="type">
          {{ typeName(type) }} <small>{{ typeWords[type]?.about }}</small>
        </ElRadio>
      </ElRadioGroup>
      <template v-else>
        <ElFormItem v-if="!original" :label="words.name" class="is-required">
          <ElInput ref="nameInput" v-model="name" required pattern=".*[^\s.].*" autocapitalize="off" />
          <p class="hint">{{ t.nameHint }}</p>
        </ElFormItem>
        <div class="pairs">
          <SettingField
            v-for="setting in common"
            :key="setting.name"
            v-model="draft.settings[setting.name]"
            v-model:dropped="draft.dropped[setting.name]"
            v-bind="field(setting)"
          />
        </div>
        <div class="pairs">
          <TextField v-model="draft.group" :label="limitNames.group" :hint="t.groupHint" autocapitalize="off" />
          <ElFormItem :label="limitNames.priority">
            <ElInputNumber v-model="draft.priority" v-bind="whole" placeholder="0" />
            <p class="hint">{{ t.priorityHint }}</p>
          </ElFormItem>
        </div>
        <FoldedSection :title="t.more">
          <div class="pairs">
            <SettingField
              v-for="setting in settings.filter(isRare)"
              :key="setting.name"
              v-model="draft.settings[setting.name]"
              v-model:dropped="draft.dropped[setting.name]"
              v-bind="field(setting)"
            />
          </div>
          <div class="fields">
            <ElFormItem :label="limitNames.concurrency">
              <ElInputNumber v-model="draft.concurrency" v-bind="whole" :min="1" :max="1024" placeholder="16" />
              <p class="hint">{{ t.concurrencyHint }}</p>
            </ElFormItem>
            <ElFormItem :label="limitNames.rate">
              <ElInputNumber v-model="draft.rate_per_second" v-bind="whole" :min="0" :placeholder="limitNames.unlimited" />
              <p class="hint">{{ t.rateHint }}</p>
            </ElFormItem>
            <TextField v-model="draft.timeout" :label="limitNames.timeout" :hint="t.timeoutHint" placeholder="10s" />
          </div>
          <ElFormItem :label="limitNames.retry">
            <ElInputTag v-model="draft.retry" />
            <p class="hint">{{ t.retryHint }}</p>
          </ElFormItem>
          <TextField
            v-if="draft.type === 'webhook'"
            v-model="draft.status_of"
            :label="limitNames.statusOf"
            :hint="t.statusOfHint"
          />
        </FoldedSection>
      </template>
    </DataState>
  </FormDialog>
</template>

<style scoped>
.pairs {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr));
  column-gap: 16px;
}
:deep(.el-input-number) {
  width: 100%;
}
</style>
