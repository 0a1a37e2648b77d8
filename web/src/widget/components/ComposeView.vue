<script setup lang="ts">
import { computed, ref } from 'vue'
import { answered } from '@/api'
import { emptyDraft, useInbox } from '../lib/inbox'
import { readPages, useLoad } from '../lib/load'
import EmptyState from './EmptyState.vue'
import LoadState from './LoadState.vue'
import SvgIcon from './SvgIcon.vue'

const { t, api, draft, draftKey, notice, go, write } = useInbox()
const colleagues = useLoad({}, () => readPages((query) => answered(api.GET('/v1/inbox/colleagues', { params: { query } }))))
const sought = ref('')
const sending = ref(false)

const chosen = (id: string) => draft.value.recipients.includes(id)
const offered = computed(() =>
  colleagues.data?.items.filter(
    ({ id, name }) => chosen(id) || `${name} ${id}`.toLowerCase().includes(sought.value.toLowerCase()),
  ),
)

function toggle(id: string) {
  const { recipients } = draft.value
  draft.value.recipients = chosen(id) ? recipients.filter((other) => other !== id) : [...recipients, id]
}

async function send() {
  const { everyone } = draft.value
  // One who has left the station has no box left to untick.
  const recipients = everyone ? undefined : colleagues.data?.items.map(({ id }) => id).filter(chosen)
  if (recipients?.length === 0) return (notice.value = { text: t.value.noRecipients, failed: true })
  sending.value = true
  const call = api.POST('/v1/inbox/sent', {
    params: { header: { 'Idempotency-Key': draftKey.value } },
    body: { ...draft.value, recipients },
  })
  if (await write(answered(call), { text: t.value.messageSent })) {
    draft.value = emptyDraft()
    go('sent')
  } else void colleagues.reload()
  sending.value = false
}
</script>

<template>
  <LoadState v-if="!colleagues.data" :of="colleagues" />
  <EmptyState v-else-if="!colleagues.data.items.length" icon="sent" :text="t.noColleagues" />
  <form v-else class="scroll form compose" @submit.prevent="send">
    <div class="field" role="group" :aria-label="t.recipients">
      <div class="line">
        <b class="grow">{{ t.recipients }}</b>
        <label class="line muted">
          {{ t.everyone }}
          <input type="checkbox" role="switch" :checked="draft.everyone" @change="draft.everyone = !draft.everyone" />
        </label>
      </div>
      <template v-if="!draft.everyone">
        <input
          v-if="colleagues.data.items.length > 8"
          v-model="sought"
          type="search"
          :placeholder="t.findColleague"
          :aria-label="t.findColleague"
          @keydown.enter.prevent
        />
        <div class="chips people">
          <label v-for="{ id, name } in offered" :key="id"
            ><input type="checkbox" :checked="chosen(id)" @change="toggle(id)" />{{ name || id }}</label
          >
        </div>
      </template>
    </div>
    <label class="field"
      ><b>{{ t.title }}</b
      ><input v-model="draft.title" type="text" maxlength="200" :required="!draft.body" @keydown.enter.prevent
    /></label>
    <label class="field"
      ><b>{{ t.body }}</b
      ><textarea v-model="draft.body" rows="6" maxlength="5000" />
    </label>
    <div class="field" role="radiogroup" :aria-label="t.level">
      <b>{{ t.level }}</b>
      <div class="chips">
        <label v-for="(name, level) in t.levels" :key="level">
          <input type="radio" name="level" :checked="draft.level === level" @change="draft.level = level" />{{ name }}
        </label>
      </div>
    </div>
    <button class="button primary" :disabled="sending"><SvgIcon name="sent" />{{ t.send }}</button>
  </form>
</template>
