<!-- The filters of a list of deliveries. Those that are not in front unfold, by themselves if one is set. -->
<script setup lang="ts">
import { ArrowDown, ArrowUp } from '@element-plus/icons-vue'
import { ElButton, ElCheckbox } from 'element-plus'
import { computed, ref } from 'vue'
import FilterSelect from '../../components/FilterSelect.vue'
import FilterText from '../../components/FilterText.vue'
import TimeField from '../../components/TimeField.vue'
import { channelNames, stateNames } from '../../lib/names'
import { texts } from '../../lib/text'
import { useProviders } from '../providers/providers'
import { filterNames, spanNames, type Filters } from './filters'

const props = defineProps<{ failures?: boolean }>()
const filters = defineModel<Filters>({ required: true })

const t = texts({ more: 'More filters', span: 'Any time' }, { more: '更多筛选', span: '不限时间' })

const typed = ['business_key', 'recipient', 'station', 'address', 'topic', 'template', 'reason', 'notification'] as const
const front: readonly (typeof typed)[number][] = props.failures ? ['topic', 'template'] : ['business_key']
const back = typed.filter((name) => !front.includes(name))
const { failed, unknown, skipped } = stateNames

const providers = useProviders()
const providerNames = computed(() => Object.fromEntries(providers.data?.items.map(({ name }) => [name, name]) ?? []))

const inUse = computed(() => [...back, 'from', 'to', props.failures ? 'status' : 'open'] as const)
const hidden = computed(() => inUse.value.filter((name) => filters.value[name]).length)
const unfolded = ref(hidden.value > 0)

const setTime = (end: 'from' | 'to', time?: string) => Object.assign(filters.value, { [end]: time, within: undefined })
const setSpan = (within: Filters['within']) => Object.assign(filters.value, { within, from: undefined, to: undefined })
</script>

<template>
  <FilterSelect v-if="!failures" v-model="filters.status" :label="filterNames.status" :names="stateNames" />
  <FilterSelect v-model="filters.channel" :label="filterNames.channel" :names="channelNames" />
  <FilterSelect v-model="filters.provider" :label="filterNames.provider" :names="providerNames" />
  <FilterSelect :model-value="filters.within" :label="t.span" :names="spanNames" @update:model-value="setSpan" />
  <FilterText v-for="name in front" :key="name" v-model="filters[name]" :class="{ short: failures }" :label="filterNames[name]" />
  <ElButton text :icon="unfolded ? ArrowUp : ArrowDown" :aria-expanded="unfolded" @click="unfolded = !unfolded">
    {{ t.more }}{{ hidden ? ` (${hidden})` : '' }}
  </ElButton>
  <div v-if="unfolded" class="row back">
    <FilterSelect v-if="failures" v-model="filters.status" :label="filterNames.status" :names="{ failed, unknown, skipped }" />
    <FilterText v-for="name in back" :key="name" v-model="filters[name]" :label="filterNames[name]" />
    <TimeField
      v-for="end in ['from', 'to'] as const"
      :key="end"
      :label="filterNames[end]"
      :model-value="filters[end]"
      @update:model-value="setTime(end, $event)"
    />
    <ElCheckbox
      v-if="!failures"
      :model-value="String(filters.open) === 'true'"
      :label="filterNames.open"
      @change="filters.open = $event ? true : undefined"
    />
  </div>
</template>

<style scoped>
.back {
  flex-basis: 100%;
}
.back .el-form-item {
  margin: 0 0 0 8px;
}
</style>
