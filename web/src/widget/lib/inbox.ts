import createClient from 'openapi-fetch'
import { computed, inject, provide, ref, shallowReactive, shallowRef, watch, type InjectionKey, type Ref } from 'vue'
import { answered, type ApiError, type paths, type Schemas } from '@/api'
import type { Options } from '../element'
import { patience, randomId } from './browser'
import { useLive } from './live'
import { readPages, useLoad } from './load'
import { excerpt } from './markup'
import { useRoute, type View } from './route'
import type { Session } from './session'
import { useTimes } from './times'
import { wordsIn } from './words'

export type Item = Schemas['Item']

/** Host is what the element gives its widget. It outlasts a change of user. */
export interface Host {
  element: HTMLElement
  layer: ShadowRoot
  options: Options
  session: Session
  open: Ref<boolean>
}

/** A Notice says for a moment how an action went. */
export interface Notice {
  text: string
  failed?: boolean
  undo?: () => unknown
}

/** mustConfirm holds for an item that only its popup's button may mark read. */
export const mustConfirm = (item: Item): boolean =>
  item.level === 'popup' && !item.read_at && !item.archived_at && !item.snoozed_until

/** surfacedAt is when an item last came to its reader's attention. */
export const surfacedAt = (item: Item): string => item.woke_at ?? item.created_at

/** headline is an item's title, or the start of its body if it has none. */
export const headline = (item: Pick<Item, 'title' | 'body' | 'format'>): string => item.title || excerpt(item).slice(0, 80)

export const emptyDraft = () => ({
  recipients: [] as string[],
  everyone: false,
  title: '',
  body: '',
  level: 'normal' as Item['level'],
})

/** createInbox is the state that one user's views share. */
export function createInbox(host: Host, server: string) {
  const { options, session } = host
  const { user } = session.state
  const name = `notifyhub ${server} ${user}`
  const t = computed(() => wordsIn(options.lang))
  const isPage = computed(() => options.layout === 'page')
  const route = useRoute(() => isPage.value && options['url-state'] !== 'off')

  const api = createClient<paths>({
    baseUrl: server,
    fetch: (request) => session.send(user, new Request(request, { signal: AbortSignal.timeout(patience) })),
  })
  const ready = computed(() => session.state.status === 'ready' && session.state.user === user)
  const signals = { ready, heard: ref(0), wrote: ref(0) }
  const openStream = (signal: AbortSignal) =>
    session.send(user, new Request(`${server}/v1/inbox/stream`, { signal, cache: 'no-store' }))
  const online = useLive(name, ready, openStream, () => signals.heard.value++)

  const unread = useLoad(signals, () => answered(api.GET('/v1/inbox/unread')))
  const readPopups = () => readPages((query) => answered(api.GET('/v1/inbox/popups', { params: { query } })))
  const popups = useLoad(signals, readPopups)
  const topics = useLoad({ ready }, () => readPages((query) => answered(api.GET('/v1/inbox/topics', { params: { query } }))))
  const me = useLoad({ ready }, () => answered(api.GET('/v1/inbox/me')))

  // A topic keeps its tab after its last item is read.
  const seenTopics = shallowReactive(new Set<string>())
  const noteTopics = (keys: string[]) => keys.forEach((key) => key && seenTopics.add(key))
  watch(
    () => unread.data,
    (count) => noteTopics(Object.keys(count?.by_topic ?? {})),
  )
  const managedTopic = (key: string) => topics.data?.items.find((topic) => topic.key === key)
  const topicName = (key: string) => managedTopic(key)?.name || (key === 'colleague' ? t.value.colleagues : key)

  const notice = shallowRef<Notice>()
  const explain = (error: ApiError) => t.value.errors[error.code] ?? (error.status === 422 ? error.message : t.value.failed)

  /** write makes a change, says how it went, and has everything read again. It returns whether the change was made. */
  async function write(call: Promise<unknown>, done?: Notice): Promise<boolean> {
    try {
      await call
      if (done) notice.value = done
      return true
    } catch (error) {
      notice.value = { text: explain(error as ApiError), failed: true }
      return false
    } finally {
      signals.wrote.value++
    }
  }

  const change = ({ id }: Item, verb: 'read' | 'unread' | 'archive' | 'unarchive' | 'unsnooze', done?: Notice) =>
    write(answered(api.POST(`/v1/inbox/{id}/${verb}`, { params: { path: { id } } })), done)

  const emit = (type: string, detail: unknown, cancelable = false) =>
    host.element.dispatchEvent(new CustomEvent(`notifyhub-${type}`, { detail, cancelable, bubbles: true, composed: true }))

  /** follow lets the host take over a click on one of an item's links. */
  function follow(event: MouseEvent, item: Item) {
    const url = (event.target as Element).closest('a')?.href
    if (!url || event.ctrlKey || event.metaKey || event.shiftKey) return
    if (!emit('navigate', { url, item }, true)) event.preventDefault()
    // A link that has left the document is not followed.
    setTimeout(() => (host.open.value = false))
  }

  // The draft outlasts its view. Sent again unchanged after a timeout, it has the same key and arrives once.
  const draft = ref(emptyDraft())
  const draftKey = ref('')
  watch(draft, () => (draftKey.value = randomId()), { deep: true })

  const go = (view: View, item = '') => Object.assign(route, { view, item })

  return {
    ...host,
    ...useTimes(t),
    name,
    look: computed(() => ({ class: ['root', options.theme], lang: t.value.locale })),
    bell: shallowRef<HTMLElement>(),
    t,
    isPage,
    route,
    go,
    api,
    signals,
    online,
    unread,
    popups,
    readPopups,
    topics,
    seenTopics,
    noteTopics,
    managedTopic,
    topicName,
    me,
    draft,
    draftKey,
    follow,
    notice,
    explain,
    write,
    change,
    emit,
  }
}

export type Inbox = ReturnType<typeof createInbox>
const key: InjectionKey<Inbox> = Symbol()

export const provideInbox = (inbox: Inbox): void => provide(key, inbox)
export const useInbox = (): Inbox => inject(key) as Inbox
