<!-- What an operator can do with an entry. Another application's can be stopped, but not sent or rewritten in its name. -->
<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import { useRouter } from 'vue-router'
import { useAction } from '../../lib/data'
import { newIdempotencyKey } from '../../lib/idempotency'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { consoleApplication } from '../sending/message'
import { book, pathOf, placeOf, type Entry, type Kind } from './book'

const props = defineProps<{ kind: Kind; entry: Entry; inRow?: boolean }>()
const emit = defineEmits<{ deleted: [] }>()

const t = texts(
  {
    pause: 'Pause',
    resume: 'Resume',
    run: 'Run now',
    runIt: (name: string) => `Send the notification of “${name}” now? Its next runs stay as they are.`,
    ran: 'Notification accepted',
    deleteIt: (name: string) => `Delete “${name}” and its history? What it has sent stays.`,
    theirs: (application: string) => ` It belongs to ${application}, which may create it again.`,
  },
  {
    pause: '暂停',
    resume: '恢复',
    run: '立即执行',
    runIt: (name) => `现在就发送“${name}”的通知？不影响之后的执行时间。`,
    ran: '通知已提交',
    deleteIt: (name) => `删除“${name}”及其执行记录？已发出的通知不受影响。`,
    theirs: (application) => `它属于应用 ${application}，该应用可能会重新创建它。`,
  },
)

const router = useRouter()
const place = computed(() => placeOf(props.kind, props.entry))
const own = computed(() => props.entry.application === consoleApplication)
const paused = computed(() => props.entry.status === 'paused')
const look = computed(() => (props.inRow ? ({ link: true, type: 'primary' } as const) : {}))

const toggle = useAction(() => book.setPaused(place.value, !paused.value))

// The key lasts until an answer comes, so that a try after a lost one sends nothing more.
let key = newIdempotencyKey()
const run = useAction(() => book.run(place.value, key), {
  confirm: () => ({ question: t.runIt(place.value.name), button: t.run }),
  done: t.ran,
  then: () => (key = newIdempotencyKey()),
})
const remove = useAction(() => book.delete(place.value), {
  confirm: () => ({
    question: t.deleteIt(place.value.name) + (own.value ? '' : t.theirs(place.value.application)),
    button: words.delete,
  }),
  done: words.deleted,
  then: () => emit('deleted'),
})
</script>

<template>
  <div class="row">
    <ElButton v-if="own" v-bind="look" :loading="run.busy" @click="run.run()">{{ t.run }}</ElButton>
    <ElButton
      v-if="kind === 'schedule' && entry.status !== 'finished'"
      v-bind="look"
      :loading="toggle.busy"
      @click="toggle.run()"
    >
      {{ paused ? t.resume : t.pause }}
    </ElButton>
    <ElButton v-if="own" v-bind="look" @click="router.push(`${pathOf(place)}/edit`)">{{ words.edit }}</ElButton>
    <ElButton :link="inRow" :plain="!inRow" type="danger" :loading="remove.busy" @click="remove.run()">{{
      words.delete
    }}</ElButton>
  </div>
</template>
