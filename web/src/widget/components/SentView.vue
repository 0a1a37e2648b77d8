<script setup lang="ts">
import { ref } from 'vue'
import { answered, type Schemas } from '@/api'
import { useInterval } from '../lib/browser'
import { headline, useInbox } from '../lib/inbox'
import { pageSize, readPages, useLoad } from '../lib/load'
import AskFirst from './AskFirst.vue'
import EmptyState from './EmptyState.vue'
import LoadState from './LoadState.vue'
import MessageBody from './MessageBody.vue'
import SvgIcon from './SvgIcon.vue'

const { t, api, signals, write, ago, exactly } = useInbox()
let wanted = pageSize
const sent = useLoad(signals, () => readPages((query) => answered(api.GET('/v1/inbox/sent', { params: { query } })), wanted))
// The stream says nothing when somebody else reads.
useInterval(() => document.hidden || sent.reload(), 20_000)

const opened = ref('')
const recalling = ref('')
const readers = (message: Schemas['SentMessage']) => message.recipients.filter(({ read_at }) => read_at).length
const audience = ({ everyone, recipients }: Schemas['SentMessage']) =>
  everyone ? t.value.everyone : recipients.map(({ id, name }) => name || id).join(', ')

function showMore() {
  wanted += pageSize
  void sent.reload()
}

function recall(id: string) {
  recalling.value = ''
  void write(answered(api.POST('/v1/inbox/sent/{id}/recall', { params: { path: { id } } })))
}
</script>

<template>
  <LoadState v-if="!sent.data" :of="sent" />
  <EmptyState v-else-if="!sent.data.items.length" icon="sent" :text="t.empty.sent" />
  <div v-else class="scroll">
    <ul>
      <li v-for="message in sent.data.items" :key="message.id" class="item">
        <button class="opener" :aria-expanded="opened === message.id" @click="opened = opened === message.id ? '' : message.id">
          <span class="line">
            <span class="title grow">{{ headline(message) }}</span>
            <time :datetime="message.created_at" :title="exactly(message.created_at)">{{ ago(message.created_at) }}</time>
          </span>
          <span class="clamp muted">{{ audience(message) }}</span>
          <span class="labels">
            <span v-if="message.recalled_at" class="tag warn">{{ t.recalled }}</span>
            <span v-else-if="message.level !== 'normal'" class="tag warn">{{ t.levels[message.level] }}</span>
            <span class="tag" :class="{ good: readers(message) === message.recipients.length }">{{
              t.readBy(readers(message), message.recipients.length)
            }}</span>
          </span>
        </button>
        <div v-if="opened === message.id" class="content">
          <MessageBody :body="message.body" :format="message.format" />
          <ul class="readers">
            <li v-for="{ id, name, read_at } in message.recipients" :key="id" class="line">
              <span class="grow">{{ name || id }}</span>
              <span v-if="read_at" class="tag good"><SvgIcon name="check" />{{ exactly(read_at) }}</span>
              <span v-else class="tag">{{ t.notRead }}</span>
            </li>
          </ul>
          <AskFirst
            v-if="recalling === message.id"
            :question="t.askRecall"
            :verb="t.recall"
            @yes="recall(message.id)"
            @no="recalling = ''"
          />
          <button v-else-if="!message.recalled_at" class="button" @click="recalling = message.id">
            <SvgIcon name="undo" />{{ t.recall }}
          </button>
        </div>
      </li>
    </ul>
    <button v-if="sent.data.next_cursor" class="button more" @click="showMore">{{ t.more }}</button>
  </div>
</template>
