<!-- What a mute or a cap is about. -->
<script setup lang="ts">
import SelectField from '../../components/SelectField.vue'
import { words, type Channel } from '../../lib/names'
import { useTopics } from './data'
import { ruleChannelNames, terms } from './names'
import SuggestField from './SuggestField.vue'

const channel = defineModel<Channel>('channel')
const topic = defineModel<string | number>('topic')
const topics = useTopics()
</script>

<template>
  <SelectField
    :model-value="channel ?? ''"
    :label="words.channel"
    :names="ruleChannelNames"
    @update:model-value="channel = $event || undefined"
  />
  <SuggestField v-model="topic" :label="words.topic" :choices="topics.choices" :placeholder="terms.allTopics" />
</template>
