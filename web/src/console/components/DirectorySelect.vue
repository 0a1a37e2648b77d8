<!-- Finds a recipient or a station by searching, and reports its id. -->
<script setup lang="ts">
import { ElOption, ElSelect } from 'element-plus'
import { computed, ref } from 'vue'
import { api } from '../lib/api'
import { useData } from '../lib/data'
import { explainError } from '../lib/errors'
import { texts } from '../lib/text'

const props = defineProps<{
  kind: 'recipients' | 'stations'
  label: string
  /** Also offers what was typed, as an id that the directory does not know. */
  anyId?: boolean
}>()
const model = defineModel<string>()

const t = texts(
  {
    recipients: 'Search by name, id or phone',
    stations: 'Search by name or id',
    none: 'Nothing found',
    use: (id: string) => `Use “${id}” as the id`,
  },
  { recipients: '按名称、ID 或手机号搜索', stations: '按名称或 ID 搜索', none: '没有找到', use: (id) => `直接使用 ID“${id}”` },
)

const open = ref(false)
const typed = ref('')
const found = useData(
  () => ['directory-search', props.kind, typed.value],
  () => {
    const params = { query: { q: typed.value || undefined, limit: 20 } }
    return props.kind === 'stations' ? api.GET('/v1/stations', { params }) : api.GET('/v1/recipients', { params })
  },
  { when: () => open.value },
)
const entries = computed(() => found.data?.items.map(({ id, name }) => ({ id: String(id), name })) ?? [])
const unlisted = computed(() => props.anyId && found.ready && typed.value && !entries.value.some(({ id }) => id === typed.value))
</script>

<template>
  <ElSelect
    :model-value="model"
    :aria-label="label"
    :placeholder="t[kind]"
    filterable
    remote
    remote-show-suffix
    clearable
    default-first-option
    fit-input-width
    :remote-method="(text: string) => (typed = text.trim())"
    :loading="found.loading"
    @visible-change="open = $event"
    @change="model = $event || undefined"
  >
    <ElOption v-for="{ id, name } in entries" :key="id" :value="id" :label="name || id">
      {{ name }} <span class="mono" :class="{ muted: name }">{{ id }}</span>
    </ElOption>
    <ElOption v-if="unlisted" :key="typed" :value="typed" :label="typed">{{ t.use(typed) }}</ElOption>
    <template #empty>{{ found.error ? explainError(found.error).sentence : t.none }}</template>
  </ElSelect>
</template>
