import { computed, reactive } from 'vue'
import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { allPages } from '../../lib/pages'
import { rulesEntry } from './entries'
import { terms } from './names'

export const allTopics = (keep?: (topic: Schemas['Topic']) => boolean) =>
  allPages((query) => api.GET('/v1/topics', { params: { query } }), keep)

/** useTopics names and suggests topics. A rule may name others too, so nothing waits for it. */
export function useTopics() {
  const topics = useData(
    () => ['managed-topics'],
    () => allTopics(),
  )
  const choices = computed(
    () => topics.data?.items.map(({ key, name, mandatory }) => ({ value: String(key), name, mandatory })) ?? [],
  )
  const find = (key?: string | number) => choices.value.find(({ value }) => value === key)
  return reactive({
    choices,
    nameOf: (key?: string | number) => (key ? (find(key)?.name ?? String(key)) : terms.allTopics),
    isMandatory: (key?: string | number) => !!find(key)?.mandatory,
  })
}

export const useRules = () => useData(() => ['deployment-rules'], rulesEntry.read)
