import { ApiError, type Schemas } from '@/api'
import { api, result, type Call } from '../../lib/api'
import { words } from '../../lib/names'
import { recipientPath } from '../../lib/paths'
import { texts } from '../../lib/text'
import { filterNames, type TargetFilter } from '../targets/filters'

/** Subject is something that a search may mean, with the filters whose deliveries make its timeline. */
export interface Subject {
  key: string
  kind: string
  name: string
  filters: TargetFilter[]
  /** Where the directory has it. */
  profile?: string
}

const maxMatches = 8

const t = texts(
  { notification: 'Notification', phone: 'Phone', email: 'E-mail' },
  { notification: '通知', phone: '手机号', email: '邮箱' },
)

/** unlessRefused takes a text that cannot be such an id, or such an address, for no match. */
async function unlessRefused<T>(call: Call<T>): Promise<T | undefined> {
  return result(call).catch((error: unknown) => {
    if (error instanceof ApiError && error.field) return undefined
    throw error
  })
}

async function isKnown(filter: TargetFilter): Promise<boolean> {
  const trace = await unlessRefused(api.GET('/v1/trace', { params: { query: { ...filter, limit: 1 } } }))
  return !!trace?.notifications.length
}

const named = (id: string, name?: string) => (name ? `${name} (${id})` : id)

function recipient({ id = '', name }: Schemas['Recipient'], listed = true): Subject {
  const profile = listed ? recipientPath(id) : undefined
  return { key: `recipient:${id}`, kind: words.recipient, name: named(String(id), name), filters: [{ recipient: id }], profile }
}

function station({ id = '', name }: Schemas['Station']): Subject {
  const profile = `/recipients?station=${encodeURIComponent(id)}`
  return { key: `station:${id}`, kind: words.station, name: named(String(id), name), filters: [{ station: id }], profile }
}

/** findSubjects tries a text as everything that it could be. The likeliest comes first. */
export async function findSubjects(q: string): Promise<{ subjects: Subject[]; more: boolean }> {
  const isEmail = /^\S+@\S+$/.test(q)
  const isAddress = isEmail || /^\+?\d[\d ()-]{6,19}$/.test(q)
  const params = { query: { q, limit: maxMatches } }
  const [order, notification, toRecipient, toStation, toAddress, people, stations] = await Promise.all([
    isKnown({ business_key: q }),
    /^\d{15,19}$/.test(q) && isKnown({ notification: q }),
    isKnown({ recipient: q }),
    isKnown({ station: q }),
    isAddress && isKnown({ address: q }),
    unlessRefused(api.GET('/v1/recipients', { params })),
    unlessRefused(api.GET('/v1/stations', { params })),
  ])

  const hasID = (entry: { id?: string | number }) => String(entry.id) === q
  const [listed, listedStation] = [people?.items.find(hasID), stations?.items.find(hasID)]
  const others = people?.items.filter((person) => !hasID(person)).map((person) => recipient(person)) ?? []
  // A phone number is reached through those who have it, and also by itself.
  const ways = isAddress ? [...others.flatMap(({ filters }) => filters), ...(toAddress ? [{ address: q }] : [])] : []
  const address = { key: 'address', kind: isEmail ? t.email : t.phone, name: q, filters: ways }

  const subjects = [
    notification && { key: 'notification', kind: t.notification, name: q, filters: [{ notification: q }] },
    order && { key: 'order', kind: filterNames.business_key, name: q, filters: [{ business_key: q }] },
    toRecipient && recipient(listed ?? { id: q }, !!listed),
    toStation && station(listedStation ?? { id: q }),
    (toAddress || ways.length > 1) && address,
    !toRecipient && listed && recipient(listed),
    !toStation && listedStation && station(listedStation),
    ...others,
    ...(stations?.items.filter((entry) => !hasID(entry)).map(station) ?? []),
  ]
  return { subjects: subjects.filter((subject) => !!subject), more: !!(people?.next_cursor || stations?.next_cursor) }
}
