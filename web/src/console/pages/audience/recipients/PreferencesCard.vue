<script setup lang="ts">
import { computed, ref } from 'vue'
import DataState from '../../../components/DataState.vue'
import { useData } from '../../../lib/data'
import { texts } from '../../../lib/text'
import { useRules, useTopics } from '../data'
import { preferencesEntry } from '../entries'
import { quietHoursText, ruleChannelNames, terms } from '../names'
import SectionCard from '../SectionCard.vue'
import PreferencesDialog from './PreferencesDialog.vue'

const props = defineProps<{ id: string }>()

const t = texts(
  {
    title: 'Preferences',
    hint: 'What they do not want to get, and when. They can change these in their inbox too.',
    muted: 'Muted',
    nothing: 'Nothing',
    none: 'None',
    mandatory: '(no effect: the topic is mandatory)',
    byDefault: (hours: string) => `The default: ${hours}`,
  },
  {
    title: '偏好设置',
    hint: '不想接收哪些通知、何时不想被打扰。接收人也可以在收件箱中自行修改。',
    muted: '已屏蔽',
    nothing: '无',
    none: '无',
    mandatory: '（必收主题，屏蔽不生效）',
    byDefault: (hours) => `默认：${hours}`,
  },
)

const editing = ref(false)
const topics = useTopics()
const rules = useRules()
const preferences = useData(
  () => ['preferences', props.id],
  () => preferencesEntry(props.id).read(),
)
const quietHours = computed(() => {
  if (preferences.data?.quiet_hours) return quietHoursText(preferences.data.quiet_hours)
  if (rules.data?.quiet_hours) return t.byDefault(quietHoursText(rules.data.quiet_hours))
  return rules.ready ? t.none : '–'
})
</script>

<template>
  <SectionCard :title="t.title" :hint="t.hint" :on-edit="preferences.ready ? () => (editing = true) : undefined">
    <DataState :source="preferences">
      <dl class="facts">
        <dt>{{ t.muted }}</dt>
        <dd>
          <div v-for="({ topic, channel }, i) in preferences.data?.muted" :key="i">
            {{ topics.nameOf(topic) }} · {{ ruleChannelNames[channel ?? ''] }}
            <span v-if="topics.isMandatory(topic)" class="muted">{{ t.mandatory }}</span>
          </div>
          <template v-if="!preferences.data?.muted?.length">{{ t.nothing }}</template>
        </dd>
        <dt>{{ terms.quietHours }}</dt>
        <dd>{{ quietHours }}</dd>
      </dl>
    </DataState>
    <PreferencesDialog v-if="editing && preferences.data" :id="id" :start="preferences.data" @close="editing = false" />
  </SectionCard>
</template>
