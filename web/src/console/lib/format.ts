import { locale, texts } from './text'

const numbers = new Intl.NumberFormat(locale)
const percents = new Intl.NumberFormat(locale, { style: 'percent', maximumFractionDigits: 1, roundingMode: 'trunc' })
const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'always' })
// Swedish writes dates as ISO does, which both languages read and spreadsheets parse.
const moments = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' })

export const formatNumber = (n: number): string => numbers.format(n)

/** formatPercent rounds down, so that only all is 100%. */
export const formatPercent = (share: number): string => percents.format(share)

/** plural is for English, as in plural(2, 'failure'). */
export const plural = (n: number, one: string, many = one + 's'): string => `${formatNumber(n)} ${n === 1 ? one : many}`

/** formatTime writes a time in the browser's zone, or nothing for none. */
export const formatTime = (time?: string | null): string => (time ? moments.format(new Date(time)) : '')

const units = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const

/** formatDuration writes milliseconds in the largest unit that fits. */
export function formatDuration(ms: number): string {
  const [unit, size] = units.find(([, size]) => ms >= size) ?? ['millisecond', 1]
  const maximumFractionDigits = size > 1 && ms < 10 * size ? 1 : 0
  return new Intl.NumberFormat(locale, { style: 'unit', unit, maximumFractionDigits }).format(ms / size)
}

/** formatAgo writes a time as "5 minutes ago" or "in 2 hours". */
export function formatAgo(time: string, now: number): string {
  const ms = Date.parse(time) - now
  const [unit, size] = units.find(([, size]) => Math.abs(ms) >= size) ?? ['second', 1000]
  return relative.format(Math.trunc(ms / size) || -0, unit)
}

const unitLengths: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 }

/** parseDuration returns the milliseconds in a duration of the API's, such as "1h30m". */
export const parseDuration = (text: string): number =>
  [...text.matchAll(/([\d.]+)(ms|[dhms])/g)].reduce((sum, [, n, unit = '']) => sum + Number(n) * (unitLengths[unit] ?? 0), 0)

/** formatSetDuration writes a duration that somebody has chosen, without rounding it. */
export function formatSetDuration(text: string): string {
  const ms = parseDuration(text)
  const [unit, size] = units.find(([, size]) => ms % size === 0) ?? ['millisecond', 1]
  const written = new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay: 'long' }).format(ms / size)
  return texts(written, written.replace(/(?<=\d)(?=\p{L})/u, ' '))
}
