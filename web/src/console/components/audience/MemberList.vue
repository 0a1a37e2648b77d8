<!-- One kind of an audience's members. It stays small however many they are. -->
<script setup lang="ts">
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { computed, ref } from 'vue'
import type { Schemas } from '@/api'
import { api, result } from '../../lib/api'
import { showError } from '../../lib/data'
import { formatNumber } from '../../lib/format'
import { valueText } from '../../lib/json'
import { allPages } from '../../lib/pages'
import { texts } from '../../lib/text'
import DirectorySelect from '../DirectorySelect.vue'
import FormDialog from '../FormDialog.vue'
import MemberTag from './MemberTag.vue'

const props = defineProps<{ kind: keyof Schemas['Audience']; label: string }>()
const model = defineModel<(string | number)[]>()

const maxTags = 12
const t = texts(
  {
    paste: 'Paste a list',
    all: 'All stations',
    clear: 'Clear',
    more: (n: number) => `and ${formatNumber(n)} more`,
    list: 'One on each line, or with commas between them',
    use: 'Use this list',
    type: 'Type one and press Enter',
  },
  {
    paste: '批量粘贴',
    all: '全部服务站',
    clear: '清空',
    more: (n) => `还有 ${formatNumber(n)} 个`,
    list: '每行一个，或用逗号分隔',
    use: '使用此名单',
    type: '输入后按回车添加',
  },
)

const ids = computed(() => (model.value ?? []).map(valueText))
const split = (text: string) => text.split(/[,;，；、\t]/).map((id) => id.trim())

function replace(next: string[]) {
  const distinct = [...new Set(next.filter(Boolean))]
  model.value = distinct.length ? distinct : undefined
}

const typed = ref('')
function addTyped() {
  if (typed.value) replace([...ids.value, ...split(typed.value)])
  typed.value = ''
}

const pasted = ref<string>()
function usePasted() {
  const present = new Set(ids.value) // an id may hold a comma
  replace((pasted.value ?? '').split('\n').flatMap((line) => (present.has(line) ? line : split(line))))
  pasted.value = undefined
}

const loadingAll = ref(false)
async function addAllStations() {
  loadingAll.value = true
  await result(allPages((query) => api.GET('/v1/stations', { params: { query } })))
    .then(({ items }) => replace([...ids.value, ...items.map(({ id }) => String(id))]))
    .catch(showError)
  loadingAll.value = false
}

const searched = computed(() => (props.kind === 'recipients' || props.kind === 'stations' ? props.kind : undefined))
</script>

<template>
  <div class="members" role="group" :aria-label="label">
    <div class="row">
      <span class="label">
        {{ label }} <span v-if="ids.length" class="muted">{{ formatNumber(ids.length) }}</span>
      </span>
      <ElButton v-if="ids.length" link type="primary" @click="replace([])">{{ t.clear }}</ElButton>
      <ElButton v-if="kind === 'stations'" link type="primary" :loading="loadingAll" @click="addAllStations">{{
        t.all
      }}</ElButton>
      <ElButton link type="primary" @click="pasted = ids.join('\n')">{{ t.paste }}</ElButton>
    </div>
    <DirectorySelect
      v-if="searched"
      :model-value="undefined"
      :kind="searched"
      :label="label"
      any-id
      @update:model-value="replace([...ids, $event ?? ''])"
    />
    <ElInput
      v-else
      v-model="typed"
      :aria-label="label"
      :placeholder="t.type"
      @keydown.enter.prevent="addTyped"
      @blur="addTyped"
    />
    <ul v-if="ids.length" class="row">
      <MemberTag
        v-for="id in ids.slice(-maxTags)"
        :id="id"
        :key="id"
        :kind="kind"
        @remove="replace(ids.filter((other) => other !== id))"
      />
      <li v-if="ids.length > maxTags">
        <ElButton link type="primary" @click="pasted = ids.join('\n')">{{ t.more(ids.length - maxTags) }}</ElButton>
      </li>
    </ul>
    <FormDialog
      v-if="pasted !== undefined"
      :title="label"
      :action="{ busy: false, error: null }"
      :submit-label="t.use"
      @submit="usePasted"
      @close="pasted = undefined"
    >
      <ElFormItem :label="t.list"><ElInput v-model="pasted" class="code" type="textarea" :rows="10" /></ElFormItem>
    </FormDialog>
  </div>
</template>

<style scoped>
.members {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 6px;
  line-height: 1.55;
}
.label {
  flex: 1;
  font-weight: 500;
}
ul {
  gap: 6px;
  margin: 0;
  padding: 0;
  list-style: none;
}
</style>
