import { QueryClient, useInfiniteQuery, useQuery } from '@tanstack/vue-query'
import { ElMessage, ElMessageBox } from 'element-plus'
import { computed, reactive, ref, shallowReactive, watch, watchEffect } from 'vue'
import { ApiError } from '@/api'
import { expired, result, type Call } from './api'
import { errorText } from './errors'
import { words } from './names'

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // Only a lost connection is worth a second try: the server means its refusals.
      retry: (tries, error) => tries < 1 && error instanceof ApiError && error.status === 0,
      networkMode: 'always', // an inner network works while the browser thinks itself offline
      // The default merges two answers member by member, which would take apart the long numbers of parseJSON.
      structuralSharing: (last, next) => (JSON.stringify(last) === JSON.stringify(next) ? last : next),
    },
  },
})

/** Source is anything that DataState can show as loading or failed. */
export interface Source {
  readonly loading: boolean
  readonly error: Error | null
  /** Whether there is something to show, even if refreshing it has failed. */
  readonly ready: boolean
  reload(): unknown
}

interface Options<T> {
  /** Nothing is loaded while this is false. */
  when?: () => boolean
  /** Milliseconds until it is loaded again, or false for never. */
  every?: (data: T | undefined) => number | false
}

/** useData loads one answer, and again when its key changes or an action has run. */
export function useData<T>(key: () => unknown[], call: () => Call<T>, options: Options<T> & { keep?: boolean } = {}) {
  return useLoaded(key, () => result(call()), options)
}

/** useLoaded is useData for what takes several calls. */
export function useLoaded<T>(key: () => unknown[], load: () => Promise<T>, options: Options<T> & { keep?: boolean } = {}) {
  const query = useQuery<T>({
    queryKey: computed(key),
    queryFn: load,
    enabled: computed(() => options.when?.() ?? true),
    refetchInterval: (query) => !expired.value && (options.every?.(query.state.data) ?? false),
    // With keep, the last answer stays while the next key loads, as a live preview wants.
    placeholderData: (last) => (options.keep ? last : undefined) as never,
  })
  const ready = computed(() => query.data.value !== undefined)
  return reactive({ data: query.data, loading: query.isLoading, error: query.error, ready, reload: () => query.refetch() })
}

export interface Page<T> {
  items: T[]
  next_cursor?: string
}

export type PageCall<T> = (page: { cursor?: string; limit: number }) => Call<Page<T>>

export interface List<T> extends Source {
  readonly items: T[]
  readonly hasMore: boolean
  readonly loadingMore: boolean
  loadMore(): unknown
  /** call fetches any page of the same list, for an export. */
  readonly call: PageCall<T>
}

const pageSize = 50

/** useList loads a list page by page. */
export function useList<T>(key: () => unknown[], call: PageCall<T>, options: Options<T[]> = {}): List<T> {
  const itemsOf = (data?: { pages: Page<T>[] }) => data?.pages.flatMap((page) => page.items)
  const query = useInfiniteQuery({
    queryKey: computed(() => ['list', ...key()]),
    queryFn: ({ pageParam }) => result(call({ cursor: pageParam || undefined, limit: pageSize })),
    initialPageParam: '',
    getNextPageParam: (last: Page<T>) => last.next_cursor || undefined,
    enabled: computed(() => options.when?.() ?? true),
    // Loading again means every page so far, and a search far back has very many.
    refetchInterval: ({ state: { data } }) => {
      const every = !expired.value && options.every?.(itemsOf(data))
      return every ? every * (data?.pages.length ?? 1) : false
    },
    refetchOnWindowFocus: ({ state: { data } }) => (data?.pages.length ?? 1) === 1,
  })
  // A list may answer with a short page and a cursor, rather than keep us waiting. Then we ask on.
  const wanted = ref(pageSize)
  watch(
    () => JSON.stringify(key()),
    () => (wanted.value = pageSize),
  )
  watchEffect(() => {
    const short = (itemsOf(query.data.value)?.length ?? 0) < wanted.value
    if (short && query.hasNextPage.value && !query.isFetching.value && !query.error.value) void query.fetchNextPage()
  })
  return reactive({
    items: computed(() => itemsOf(query.data.value) ?? []),
    ready: computed(() => query.data.value !== undefined),
    loading: query.isLoading,
    error: query.error,
    hasMore: query.hasNextPage,
    loadingMore: query.isFetchingNextPage,
    loadMore: () => {
      wanted.value = (itemsOf(query.data.value)?.length ?? 0) + 1
      return query.fetchNextPage()
    },
    reload: () => query.refetch(),
    call,
  }) as List<T>
}

/** listOf is a List of what has been loaded in another way. */
export function listOf<T>(items: T[]): List<T> {
  const nothing = () => undefined
  const call = () => Promise.resolve({ data: { items }, response: new Response() })
  return {
    items,
    call,
    ready: true,
    loading: false,
    error: null,
    hasMore: false,
    loadingMore: false,
    loadMore: nothing,
    reload: nothing,
  }
}

interface ActionOptions<A extends unknown[], T> {
  /** A question that must be confirmed first, and the word on its button. */
  confirm?: (...args: A) => { question: string; button: string }
  /** Shown briefly when it has worked. */
  done?: string
  then?: (answer: T, ...args: A) => unknown
  /** The caller shows the error itself, as a form does. */
  inline?: boolean
}

/** useAction makes one change at a time, and then reloads whatever is on screen. */
export function useAction<A extends unknown[], T>(call: (...args: A) => Call<T>, options: ActionOptions<A, T> = {}) {
  let asking = false
  const action = shallowReactive({
    busy: false,
    error: null as unknown,
    async run(...args: A): Promise<void> {
      if (action.busy || asking) return
      if (options.confirm) {
        asking = true
        if (!(await confirmed(options.confirm(...args)).finally(() => (asking = false)))) return
      }
      action.busy = true
      action.error = null
      try {
        const answer = await result(call(...args))
        if (options.done) ElMessage.success(options.done)
        await options.then?.(answer, ...args)
        void queries.invalidateQueries()
      } catch (error) {
        action.error = error
        if (!options.inline) showError(error)
      } finally {
        action.busy = false
      }
    },
  })
  return action
}

export function showError(error: unknown): void {
  ElMessage.error({ message: errorText(error), duration: 8000, showClose: true })
}

/** confirmed asks a question, and tells whether its button was pressed. */
export function confirmed({ question, button }: { question: string; button: string }): Promise<boolean> {
  return ElMessageBox.confirm(question, button, { confirmButtonText: button, cancelButtonText: words.cancel }).then(
    () => true,
    () => false,
  )
}
