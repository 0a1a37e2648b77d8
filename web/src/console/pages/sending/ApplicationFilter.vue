<!-- Filters by application: the console's own with one click, any other by name. -->
<script setup lang="ts">
import { computed } from 'vue'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import FilterText from '../../components/FilterText.vue'
import { texts } from '../../lib/text'
import { consoleApplication, fieldNames } from './message'

const model = defineModel<string | number>()

const t = texts(
  { whose: 'Whose', names: { all: 'All', console: 'From the console' } },
  { whose: '来源', names: { all: '全部', console: '来自控制台' } },
)

const whose = computed({
  get: () => (model.value === consoleApplication ? 'console' : 'all'),
  set: (next) => (model.value = next === 'console' ? consoleApplication : undefined),
})
</script>

<template>
  <ChoiceButtons v-model="whose" :label="t.whose" :names="t.names" />
  <FilterText v-if="whose === 'all'" v-model="model" :label="fieldNames.application" class="short" />
</template>
