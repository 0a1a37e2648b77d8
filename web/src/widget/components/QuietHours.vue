<script setup lang="ts">
import { ref } from 'vue'
import type { Schemas } from '@/api'
import { useInbox } from '../lib/inbox'

const props = defineProps<{ hours?: Schemas['QuietHours'] }>()
const emit = defineEmits<{ save: [hours?: Schemas['QuietHours']] }>()
const { t } = useInbox()

// New hours are meant on the user's own clock. Those that exist keep their zone.
const form = ref({
  ...(props.hours ?? { from: '22:00', to: '08:00', timezone: Intl.DateTimeFormat().resolvedOptions().timeZone }),
})
const save = () => emit('save', { ...form.value })
</script>

<template>
  <section>
    <label class="line">
      <b class="grow">{{ t.quietHours }}</b>
      <input type="checkbox" role="switch" :checked="!!hours" @change="hours ? emit('save') : save()" />
    </label>
    <p class="hint">{{ t.quietHint }}</p>
    <form v-if="hours" class="chips" @submit.prevent="save">
      <input v-model="form.from" type="time" required :aria-label="t.from" />
      –
      <input v-model="form.to" type="time" required :aria-label="t.to" />
      <button class="button" :disabled="form.from === form.to || (form.from === hours.from && form.to === hours.to)">
        {{ t.save }}
      </button>
      <span class="hint">{{ form.from === form.to ? t.sameTimes : hours.timezone }}</span>
    </form>
  </section>
</template>
