import type { Schemas } from '@/api'
import type { Provider } from './providers'

/** Draft is a provider in its form. dropped marks the hidden settings that are to go. */
type Draft = Omit<Schemas['ProviderEdit'], 'settings'> & {
  settings: Record<string, unknown>
  dropped: Record<string, boolean>
}

export function draftOf(provider?: Provider): Draft {
  const { type = '', settings, group, priority, concurrency, rate_per_second, timeout, status_of } = provider ?? {}
  const retry = [...(provider?.retry ?? ['5s', '30s', '2m', '10m', '30m', '1h'])]
  const limits = { concurrency, rate_per_second, timeout, retry }
  return { type, group, priority, status_of, ...limits, settings: { ...settings }, dropped: {} }
}

/** shownAt returns a setting such as "url", or an entry such as "headers.Authorization" if that is there. */
function shownAt(settings: Record<string, unknown> = {}, path: string): unknown {
  const [name = '', entry] = path.split(/\.(.*)/s)
  return entry === undefined ? (settings[name] ?? '') : (settings[name] as Record<string, string> | undefined)?.[entry]
}

const filled = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '' && value !== null && value !== undefined)) as T

/** editOf keeps each hidden setting that the form has left as it was shown. */
export function editOf({ settings, dropped, ...rest }: Draft, provider?: Provider): Schemas['ProviderEdit'] {
  const keep = provider?.hidden?.filter((path) => !dropped[path] && shownAt(settings, path) === shownAt(provider.settings, path))
  return { ...filled(rest), retry: rest.retry ?? [], settings: filled(settings), keep, only_new: !provider }
}
