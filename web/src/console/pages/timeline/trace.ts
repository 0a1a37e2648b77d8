import type { Schemas } from '@/api'
import { api, result } from '../../lib/api'
import type { TargetFilter } from '../targets/filters'
import { isUnderWay } from '../targets/target'

export type Story = Schemas['Story']
export type Notification = Schemas['Notification']

export interface Trace {
  /** The newest first. */
  notifications: Notification[]
  stories: Story[]
  /** The filter that has more deliveries than were loaded, and the one that has more open failures. */
  more?: TargetFilter
  moreFailures?: TargetFilter
  finding?: Schemas['Explanation']
}

const limit = 30

const ask = (filter: TargetFilter) => result(api.GET('/v1/trace', { params: { query: { ...filter, limit } } }))

function newestFirst<T extends { id: string }>(items: T[]): T[] {
  const unique = new Map(items.map((item) => [item.id, item]))
  return [...unique.values()].sort((a, b) => b.id.localeCompare(a.id, 'en', { numeric: true }))
}

/** loadTrace joins the traces of some filters. An open failure is in it even if it is not among the newest. */
export async function loadTrace(filters: TargetFilter[]): Promise<Trace> {
  const parts = await Promise.all(
    filters.map(async (filter) => {
      const newest = await ask(filter)
      return { filter, newest, open: newest.more ? await ask({ ...filter, open: true }) : undefined }
    }),
  )
  const traces = parts.flatMap(({ newest, open }) => (open ? [open, newest] : [newest]))
  return {
    notifications: newestFirst(traces.flatMap((trace) => trace.notifications)),
    stories: newestFirst(traces.flatMap((trace) => trace.targets)),
    more: parts.find(({ newest }) => newest.more)?.filter,
    moreFailures: parts.find(({ open }) => open?.more)?.filter,
    finding: traces[0]?.finding,
  }
}

/** refreshIn is short while a delivery is about to have its result. */
export function refreshIn(trace?: Trace): number {
  const soon = (story: Story) => isUnderWay(story) && ['worker', 'retry', 'turn', undefined].includes(story.waiting_for)
  return trace?.stories.some(soon) ? 1500 : 10_000
}
