<script setup lang="ts">
import { computed } from 'vue'
import { answered, type Schemas } from '@/api'
import { useInbox } from '../lib/inbox'
import { useLoad } from '../lib/load'
import { isMuted, personalChannels, withMuted, type Channel } from '../lib/mutes'
import LoadState from './LoadState.vue'
import QuietHours from './QuietHours.vue'

type Preferences = Schemas['Preferences']

const { t, api, options, topics, seenTopics, managedTopic, topicName, write } = useInbox()
const read = () => answered(api.GET('/v1/inbox/preferences'))
const saved = useLoad({}, read)
void topics.reload()

const mutes = computed(() => saved.data?.muted ?? [])
const channels = computed(() => personalChannels.filter((name) => options.channels?.split(/[\s,]+/).includes(name) ?? true))
const keys = computed(() => {
  const named = [...(topics.data?.items.map(({ key }) => key) ?? []), ...seenTopics, ...mutes.value.map(({ topic }) => topic)]
  return new Set(named.filter(Boolean).map(String).sort())
})
const locked = (topic: string) => !!managedTopic(topic)?.mandatory
const wanted = (topic: string) =>
  locked(topic) ||
  channels.value.some(
    (channel) =>
      !isMuted(
        mutes.value.filter((m) => m.topic),
        channel,
        topic,
      ),
  )

// The server takes only the whole, so each change is made in turn, to what it holds by then.
let queue: Promise<unknown> = Promise.resolve()
let unsaved = 0
function save(edit: (now: Preferences) => Preferences) {
  const before = saved.data
  let confirmed: Preferences | undefined
  saved.data = { ...before, ...edit(before ?? {}) }
  unsaved++
  const put = async () => {
    const now = await read()
    confirmed = await answered(api.PUT('/v1/inbox/preferences', { body: { ...now, ...edit(now) } }))
  }
  queue = queue.then(async () => {
    await write(put(), { text: t.value.saved })
    if (--unsaved) return
    saved.data = confirmed
    if (!confirmed) await saved.reload()
  })
}

function toggle(event: Event, some: readonly Channel[], topic?: string) {
  const muted = !(event.target as HTMLInputElement).checked
  save((now) => ({ muted: withMuted(now.muted ?? [], some, topic, muted) }))
}
</script>

<template>
  <LoadState v-if="!saved.data || !topics.data" :of="saved.data ? topics : saved" />
  <div v-else class="scroll form">
    <section role="group" :aria-label="t.channels">
      <h3>{{ t.channels }}</h3>
      <p class="hint">{{ t.channelsHint }}</p>
      <div class="chips">
        <label v-for="channel in channels" :key="channel">
          <input type="checkbox" :checked="!isMuted(mutes, channel)" @change="toggle($event, [channel])" />{{
            t.channelNames[channel]
          }}
        </label>
      </div>
    </section>
    <QuietHours :hours="saved.data.quiet_hours" @save="(quiet_hours) => save(() => ({ quiet_hours }))" />
    <section v-for="topic in keys" :key="topic" role="group" :aria-label="topicName(topic)">
      <label class="line">
        <b class="grow">{{ topicName(topic) }}</b>
        <span v-if="locked(topic)" class="tag">{{ t.required }}</span>
        <input
          type="checkbox"
          role="switch"
          :checked="wanted(topic)"
          :disabled="locked(topic)"
          @change="toggle($event, personalChannels, topic)"
        />
      </label>
      <p v-if="managedTopic(topic)?.description" class="hint">{{ managedTopic(topic)?.description }}</p>
      <div v-if="wanted(topic) && !locked(topic)" class="chips">
        <label v-for="channel in channels" :key="channel">
          <input
            type="checkbox"
            :checked="!isMuted(mutes, channel, topic)"
            :disabled="isMuted(mutes, channel)"
            @change="toggle($event, [channel], topic)"
          />{{ t.channelNames[channel] }}
        </label>
      </div>
    </section>
  </div>
</template>
