import { formatSetDuration } from '../../lib/format'
import { locale, texts } from '../../lib/text'

/** Pattern is the common expressions as a form has them. Each mode reads only the fields that it needs. */
interface Pattern {
  mode: 'daily' | 'weekly' | 'monthly' | 'interval' | 'custom'
  time: string
  /** Sunday is 0. */
  weekdays: number[]
  day: string
  interval?: string
  custom: string
}

export const week = [1, 2, 3, 4, 5, 6, 0]

const weekdayNames = new Intl.DateTimeFormat(locale, { weekday: 'short' })
export const weekdayName = (day: number): string => weekdayNames.format(new Date(2023, 0, 1 + day)) // which was a Sunday

const range = (part: string) => week.filter((day) => day >= Number(part[0]) && day <= Number(part.at(-1)))

const shorthands: Record<string, string> = { '@daily': '0 0 * * *', '@weekly': '0 0 * * 0', '@monthly': '0 0 1 * *' }

/** toPattern reads an expression. One that the form has no better mode for is custom. */
export function toPattern(cron: string): Pattern {
  const pattern: Pattern = { mode: 'custom', time: '09:00', weekdays: [1, 2, 3, 4, 5], day: '1', interval: '1h', custom: cron }
  const interval = /^@every (\S+)$/.exec(cron)?.[1]
  if (interval) return { ...pattern, mode: 'interval', interval }

  const [, minute, hour, day, weekdays] =
    /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|[0-6](?:[,-][0-6])*)$/.exec(shorthands[cron] ?? cron) ?? []
  if (!minute || !hour || !day || !weekdays || (day !== '*' && weekdays !== '*')) return pattern
  const time = `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`
  if (day !== '*') return { ...pattern, mode: 'monthly', time, day }
  if (weekdays !== '*') return { ...pattern, mode: 'weekly', time, weekdays: weekdays.split(',').flatMap(range) }
  return { ...pattern, mode: 'daily', time }
}

/** toCron returns nothing while the pattern lacks a part. */
export function toCron({ mode, time, weekdays, day, interval, custom }: Pattern): string {
  if (mode === 'custom') return custom.trim()
  if (mode === 'interval') return interval ? `@every ${interval}` : ''
  const days = {
    daily: '* * *',
    weekly: weekdays.length && `* * ${weekdays.toSorted().join(',')}`,
    monthly: day && `${day} * *`,
  }[mode]
  const [hour, minute] = time.split(':').map(Number)
  return time && days ? `${minute} ${hour} ${days}` : ''
}

const t = texts(
  {
    daily: (time: string) => `Every day at ${time}`,
    weekly: (days: string, time: string) => `${days} at ${time}`,
    workdays: 'Mon to Fri',
    comma: ', ',
    monthly: (day: string, time: string) => `Day ${day} of each month at ${time}`,
    interval: (length: string) => `Every ${length}`,
  },
  {
    daily: (time) => `每天 ${time}`,
    weekly: (days, time) => `每${days} ${time}`,
    workdays: '周一至周五',
    comma: '、',
    monthly: (day, time) => `每月 ${day} 日 ${time}`,
    interval: (length) => `每隔 ${length}`,
  },
)

/** describeCron puts a common expression into words, and returns any other as it is. */
export function describeCron(cron: string): string {
  const { mode, time, weekdays, day, interval = '' } = toPattern(cron)
  const days = week.filter((weekday) => weekdays.includes(weekday))
  return {
    daily: t.daily(time),
    weekly: t.weekly(days.join('') === '12345' ? t.workdays : days.map(weekdayName).join(t.comma), time),
    monthly: t.monthly(day, time),
    interval: t.interval(formatSetDuration(interval)),
    custom: cron,
  }[mode]
}
