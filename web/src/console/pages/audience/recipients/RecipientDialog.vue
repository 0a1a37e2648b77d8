<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { computed } from 'vue'
import type { Schemas } from '@/api'
import DirectorySelect from '../../../components/DirectorySelect.vue'
import FormDialog from '../../../components/FormDialog.vue'
import JsonInput from '../../../components/JsonInput.vue'
import SelectField from '../../../components/SelectField.vue'
import TextField from '../../../components/TextField.vue'
import { words } from '../../../lib/names'
import { texts } from '../../../lib/text'
import { useProviders } from '../../providers/providers'
import { recipientEntry } from '../entries'
import { addressedChannelNames, recipientRoleNames, terms, timezones } from '../names'
import RowsField from '../RowsField.vue'
import { useForm } from '../save'
import SuggestField from '../SuggestField.vue'

const props = defineProps<{ start: Schemas['Recipient']; exists?: boolean }>()
const emit = defineEmits<{ close: [savedID?: string] }>()

const t = texts(
  {
    add: 'New recipient',
    edit: 'Edit recipient',
    id: 'As your applications name them. It cannot be changed later.',
    station: 'Pick one, or type a new ID to create it.',
    role: 'Accounts share their station’s inbox; customers do not.',
    phone: 'With + and the country code if it is a foreign one.',
    addresses: 'How a provider knows them, such as a push alias or a WeChat user ID. These come before the phone and the e-mail.',
    addAddress: 'Add an address',
    via: 'Channel, provider or group',
    address: 'Address',
    attributes: 'Any JSON object. Templates can use its values.',
  },
  {
    add: '新建接收人',
    edit: '编辑接收人',
    id: '与业务系统中的 ID 一致，创建后不能修改。',
    station: '填写新的 ID 会自动创建服务站。',
    role: '主账号和子账号共用服务站的收件箱，客户不能查看。',
    phone: '境外号码请加上 + 和国家代码。',
    addresses: '接收人在服务商处的标识，例如推送别名或微信用户 ID，优先于手机号和邮箱使用。',
    addAddress: '添加地址',
    via: '渠道、服务商或分组',
    address: '地址',
    attributes: '任意 JSON 对象，可在模板中引用。',
  },
)
const locales = [
  { value: 'zh-CN', name: '简体中文' },
  { value: 'zh-TW', name: '繁體中文' },
  { value: 'en', name: 'English' },
]

const { form, save } = useForm(
  props.start,
  props.exists,
  ({ id }) => recipientEntry(id),
  ({ id }) => emit('close', String(id)),
)
const station = computed({ get: () => form.station?.toString(), set: (id) => (form.station = id) })

const providers = useProviders()
const ways = computed(() => {
  const names = new Map<string, string>(Object.entries(addressedChannelNames))
  for (const { name, group, channel = '' } of providers.data?.items ?? []) {
    const channelName = channel in addressedChannelNames && names.get(channel)
    if (channelName) for (const way of [group ?? name, name]) names.set(way, names.get(way) ?? channelName)
  }
  return [...names].map(([value, name]) => ({ value, name }))
})
</script>

<template>
  <FormDialog
    :title="exists ? t.edit : t.add"
    :action="save"
    :submit-label="exists ? words.save : terms.create"
    wide
    @submit="save.run()"
    @close="emit('close')"
  >
    <div class="fields pairs">
      <TextField v-model="form.id" :label="terms.id" :hint="start.id ? undefined : t.id" :disabled="!!start.id" required />
      <TextField v-model="form.name" :label="words.name" maxlength="200" />
      <ElFormItem :label="words.station">
        <DirectorySelect v-model="station" kind="stations" :label="words.station" any-id />
        <p class="hint">{{ t.station }}</p>
      </ElFormItem>
      <SelectField v-model="form.role" :label="terms.role" :names="recipientRoleNames" default="customer" :hint="t.role" />
      <TextField v-model="form.phone" :label="terms.phone" type="tel" :hint="t.phone" />
      <TextField v-model="form.email" :label="terms.email" inputmode="email" />
      <SuggestField v-model="form.locale" :label="terms.locale" :choices="locales" />
      <SuggestField v-model="form.timezone" :label="terms.timezone" :choices="timezones" />
    </div>
    <RowsField
      v-slot="{ row }"
      v-model="form.addresses"
      :label="terms.addresses"
      :hint="t.addresses"
      :add-label="t.addAddress"
      :blank="() => ({ provider: '', value: '' })"
      :max="100"
    >
      <SuggestField
        :model-value="row.provider"
        :label="t.via"
        :choices="ways"
        required
        @update:model-value="row.provider = String($event ?? '')"
      />
      <ElFormItem :label="t.address"><ElInput v-model="row.value" required /></ElFormItem>
    </RowsField>
    <ElFormItem :label="terms.attributes">
      <JsonInput v-model="form.attributes" :rows="2" />
      <p class="hint">{{ t.attributes }}</p>
    </ElFormItem>
  </FormDialog>
</template>

<style scoped>
.pairs {
  grid-template-columns: repeat(auto-fit, minmax(min(100%, 280px), 1fr));
}
</style>
