import { onScopeDispose, shallowReactive, watch, type Ref } from 'vue'
import type { ApiError } from '@/api'
import { backoff, type Timer } from './browser'

/** Signals tell loads when to read again. heard counts changes made anywhere, and wrote those made in this tab. */
export interface Signals {
  ready: Ref<boolean>
  heard: Ref<number>
  wrote: Ref<number>
}

export interface Loaded<T> {
  data?: T
  error?: ApiError
  reload: () => Promise<void>
}

/**
 * useLoad keeps an answer current. Only the latest request's answer is taken, so a slow one never overwrites a newer.
 * News waits for the request in flight instead of replacing it, or a busy inbox would never show anything.
 * When key changes, what is shown is dropped first.
 */
export function useLoad<T>(signals: Partial<Signals>, load: () => Promise<T>, key?: () => unknown): Loaded<T> {
  const state = shallowReactive<Loaded<T>>({ reload })
  let turn = 0
  let busy = false
  let outdated = false
  let failures = 0
  let timer: Timer

  function abandon() {
    clearTimeout(timer)
    busy = outdated = false
    return ++turn
  }

  async function reload() {
    const mine = abandon()
    if (signals.ready?.value === false) return
    busy = true
    const outcome = await load().then(
      (data) => ({ data, error: undefined }),
      (error: ApiError) => ({ error }),
    )
    if (mine !== turn) return
    Object.assign(state, outcome)
    busy = false
    if (outdated) void reload()
    else if (!outcome.error) failures = 0
    else if (outcome.error.status < 400 || outcome.error.status >= 429)
      timer = setTimeout(() => void reload(), backoff(++failures))
  }

  function restart() {
    state.data = state.error = undefined
    void reload()
  }

  watch([() => signals.ready?.value, () => key?.()], restart, { immediate: true })
  watch(() => signals.wrote?.value, reload)
  watch(
    () => signals.heard?.value,
    () => (busy ? (outdated = true) : reload()),
  )
  onScopeDispose(abandon)
  return state
}

export interface Page<T> {
  items: T[]
  next_cursor: string
}

/** readPages reads a list from its start, until it has as many items as are wanted. Other fields are the first page's. */
export async function readPages<P extends Page<unknown>>(
  read: (query: { limit: number; cursor?: string }) => Promise<P>,
  wanted = Infinity,
): Promise<P> {
  const limitAfter = (count: number) => Math.min(wanted - count, 200)
  const all = await read({ limit: limitAfter(0) })
  while (all.next_cursor && all.items.length < wanted) {
    const page = await read({ limit: limitAfter(all.items.length), cursor: all.next_cursor })
    all.items.push(...page.items)
    all.next_cursor = page.next_cursor
  }
  return all
}

/** pageSize is how many more items "Show more" brings. */
export const pageSize = 20
