import { computed } from 'vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'

/** useProviders keeps up with the providers and their states. Until they have loaded there are none. */
export function useProviders() {
  const page = useData(
    () => ['provider-states'],
    () => api.GET('/v1/providers', { params: { query: { limit: 200 } } }),
    { every: () => 15_000 },
  )
  return computed(() => page.data?.items ?? [])
}
