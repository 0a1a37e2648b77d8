import type { Schemas } from '@/api'
import type { TargetFilter } from '../targets/filters'

export type Cause = Pick<Schemas['Target'], 'channel' | 'provider' | 'status' | 'reason' | 'explanation'>

/** Selection is what a replay or a dismissal acts on. */
export type Selection = { filter: TargetFilter } | { targets: string[] }

export const causeKey = (cause: Cause): string => [cause.channel, cause.provider, cause.status, cause.reason].join('|')

/** ofCause narrows a filter to one cause's open failures, and no others even if it has no provider or no reason. */
export function ofCause(filter: TargetFilter, { channel, provider, status, reason }: Cause): TargetFilter {
  return { ...filter, channel, provider, status, reason, open: true, exact_cause: true }
}
