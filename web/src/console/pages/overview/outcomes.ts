import type { Schemas } from '@/api'
import { formatPercent } from '../../lib/format'

type Outcomes = Schemas['Outcomes']

export const failures = (o: Outcomes): number => o.failed + o.unknown

/** attempted leaves out what was skipped or canceled, which nobody tried to send. */
export const attempted = (o: Outcomes): number => o.succeeded + failures(o)

export const successRate = (o: Outcomes): string => (attempted(o) ? formatPercent(o.succeeded / attempted(o)) : '–')
