import { ref, type Ref } from 'vue'
import { useInterval } from './browser'
import type { Words } from './words'

const minute = 60_000
const hour = 60 * minute
const day = 24 * hour

/** useTimes writes times in the user's language and zone. */
export function useTimes(t: Ref<Words>) {
  const now = ref(Date.now())
  useInterval(() => (now.value = Date.now()), minute / 2)

  function dateOf(time: string | Date, more?: Intl.DateTimeFormatOptions): string {
    const date = new Date(time)
    const year = date.getFullYear() === new Date(now.value).getFullYear() ? undefined : 'numeric'
    return date.toLocaleString(t.value.locale, { year, month: 'short', day: 'numeric', ...more })
  }

  function ago(time: string): string {
    const age = now.value - Date.parse(time)
    if (age < minute) return t.value.justNow
    if (age >= 7 * day) return dateOf(time)
    const [unit, length] =
      age < hour ? (['minute', minute] as const) : age < day ? (['hour', hour] as const) : (['day', day] as const)
    return new Intl.RelativeTimeFormat(t.value.locale, { style: 'narrow' }).format(-Math.floor(age / length), unit)
  }

  return { ago, exactly: (time: string | Date) => dateOf(time, { hour: 'numeric', minute: '2-digit' }) }
}

/** snoozeTimes are an hour from now, and nine o'clock tomorrow and next Monday. */
export function snoozeTimes() {
  const now = new Date()
  const morning = (days: number) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + days, 9)
  return { hour: new Date(+now + hour), tomorrow: morning(1), monday: morning((8 - now.getDay()) % 7 || 7) }
}

/** localInput is a time as <input type="datetime-local"> takes it. */
export const localInput = (date: Date): string => new Date(+date - date.getTimezoneOffset() * minute).toISOString().slice(0, 16)
