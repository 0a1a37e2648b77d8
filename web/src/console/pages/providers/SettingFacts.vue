<!-- A provider's own settings, as far as they may be seen. -->
<script setup lang="ts">
import { computed } from 'vue'
import { valueText } from '../../lib/json'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import type { Provider } from './providers'
import { choiceName, settingWords } from './settingWords'

const props = defineProps<{ provider: Provider }>()
const t = texts({ secret: 'Stored, not shown', partly: '(partly hidden)' }, { secret: '已保存，不显示', partly: '（部分隐藏）' })

function text(name: string, value: unknown): string {
  if (typeof value === 'boolean') return value ? words.yes : words.no
  return typeof value === 'string' ? choiceName(name, value) : valueText(value)
}

const facts = computed(() => {
  const { type, settings = {}, hidden = [] } = props.provider
  const names = new Set([...Object.keys(settings), ...hidden.filter((path) => !path.includes('.'))])
  return [...names].map((name) => {
    const entries = hidden.filter((path) => path.startsWith(name + '.')).map((path) => path.slice(name.length + 1) + ': ••••')
    const value = entries.join(', ') || text(name, settings[name])
    const note = hidden.includes(name) && (value ? t.partly : t.secret)
    return { name, label: settingWords(type, name).label, value, note }
  })
})
</script>

<template>
  <template v-for="fact in facts" :key="fact.name">
    <dt>{{ fact.label }}</dt>
    <dd>
      {{ fact.value || (fact.note ? '' : '–') }} <span v-if="fact.note" class="muted">{{ fact.note }}</span>
    </dd>
  </template>
</template>
