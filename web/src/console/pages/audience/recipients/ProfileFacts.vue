<script setup lang="ts">
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import { useData } from '../../../lib/data'
import { channelNames, words } from '../../../lib/names'
import { readIfAny, stationEntry } from '../entries'
import { attributesText, recipientRoleNames, terms } from '../names'

const props = defineProps<{ recipient: Schemas['Recipient'] }>()

const channelOf = new Map(Object.entries(channelNames))
const station = useData(
  () => ['recipient-station', props.recipient.station],
  () => readIfAny(stationEntry(props.recipient.station)),
  { when: () => !!props.recipient.station },
)
</script>

<template>
  <dl class="facts">
    <dt>{{ terms.id }}</dt>
    <dd class="mono">{{ recipient.id }}</dd>
    <dt>{{ words.station }}</dt>
    <dd>
      <RouterLink v-if="recipient.station" :to="{ path: '/recipients', query: { station: recipient.station } }">
        {{ station.data?.name ? `${station.data.name} (${recipient.station})` : recipient.station }}
      </RouterLink>
      <template v-else>–</template>
    </dd>
    <dt>{{ terms.role }}</dt>
    <dd>{{ recipientRoleNames[recipient.role ?? 'customer'] }}</dd>
    <template v-for="field in ['phone', 'email', 'locale', 'timezone'] as const" :key="field">
      <dt>{{ terms[field] }}</dt>
      <dd>{{ recipient[field] ?? '–' }}</dd>
    </template>
    <dt>{{ terms.addresses }}</dt>
    <dd>
      <div v-for="({ provider, value }, i) in recipient.addresses" :key="i">
        <span class="muted">{{ channelOf.get(provider) ?? provider }}:</span> <span class="mono">{{ value }}</span>
      </div>
      <template v-if="!recipient.addresses?.length">–</template>
    </dd>
    <dt>{{ terms.attributes }}</dt>
    <dd>
      <pre v-if="attributesText(recipient.attributes)">{{ JSON.stringify(recipient.attributes, null, 2) }}</pre>
      <template v-else>–</template>
    </dd>
  </dl>
</template>
