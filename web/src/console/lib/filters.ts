import { reactive, toRaw, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'

/**
 * useFilters returns values that live in the URL's query: set one and the URL follows, and the other way round.
 * An empty one is undefined. They are text as it was typed, which the server checks.
 */
export function useFilters<Q>(...names: (keyof Q & string)[]): Partial<Q> {
  const route = useRoute()
  const router = useRouter()
  const page = route.path
  const filters = reactive<Record<string, unknown>>({})
  const inURL = (name: string) => [route.query[name]].flat()[0] || undefined

  watch(
    () => route.query,
    () => {
      if (route.path === page) for (const name of names) filters[name] = inURL(name)
    },
    { immediate: true, flush: 'sync' },
  )
  watch(filters, () => {
    const changed = names.filter((name) => (filters[name] || undefined) !== inURL(name))
    if (route.path !== page || changed.length === 0) return
    const query = Object.fromEntries(changed.map((name) => [name, filters[name] ? String(filters[name]) : undefined]))
    void router.replace({ query: { ...toRaw(route.query), ...query } })
  })
  return filters as Partial<Q>
}
