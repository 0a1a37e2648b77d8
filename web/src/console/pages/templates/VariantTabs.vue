<!-- Chooses among the variants of one kind, and adds and removes them. The base is the empty name. -->
<script setup lang="ts">
import { ElButton, ElOption, ElSelect } from 'element-plus'
import { computed } from 'vue'
import ChoiceButtons from '../../components/ChoiceButtons.vue'
import { confirmed } from '../../lib/data'
import { texts } from '../../lib/text'

const props = defineProps<{
  label: string
  base: string
  addLabel: string
  present: string[]
  offered: string[]
  nameOf: (variant: string) => string
  /** Takes a typed name besides those that are offered. */
  open?: boolean
  readonly?: boolean
}>()
const emit = defineEmits<{ add: [variant: string]; remove: [variant: string] }>()
const chosen = defineModel<string>({ required: true })

const t = texts(
  {
    remove: (name: string) => `Remove ${name}`,
    question: (name: string) => `Remove everything that is set for ${name}?`,
    button: 'Remove',
  },
  { remove: (name) => `移除${name}`, question: (name) => `移除“${name}”下的全部设置？`, button: '移除' },
)

const names = computed(() => ({ '': props.base, ...Object.fromEntries(props.present.map((name) => [name, props.nameOf(name)])) }))

function add(variant: string) {
  if (!props.present.includes(variant)) emit('add', variant)
  chosen.value = variant
}

async function remove(variant: string) {
  if (!(await confirmed({ question: t.question(props.nameOf(variant)), button: t.button }))) return
  chosen.value = ''
  emit('remove', variant)
}
</script>

<template>
  <div class="row variants">
    <span class="muted label">{{ label }}</span>
    <ChoiceButtons v-model="chosen" :label="label" :names="names" />
    <template v-if="!readonly">
      <ElSelect
        :placeholder="addLabel"
        :aria-label="addLabel"
        :filterable="open"
        :allow-create="open"
        default-first-option
        @change="add"
      >
        <ElOption
          v-for="name in offered.filter((name) => !present.includes(name))"
          :key="name"
          :value="name"
          :label="nameOf(name)"
        />
      </ElSelect>
      <ElButton v-if="chosen" link type="danger" @click="remove(chosen)">{{ t.remove(nameOf(chosen)) }}</ElButton>
    </template>
  </div>
</template>

<style scoped>
.variants {
  margin-bottom: 12px;
}
.label {
  min-width: 4.8em;
}
.el-select {
  width: 12.5em;
}
</style>
