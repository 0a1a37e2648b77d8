import type { Schemas } from '@/api'
import { api, type Call } from '../../lib/api'
import type { Entry } from './save'

type ID = string | number | undefined
const byID = (id: ID) => ({ params: { path: { id: String(id) } } })

export const recipientEntry = (id: ID): Entry<Schemas['Recipient']> => ({
  read: () => api.GET('/v1/recipients/{id}', byID(id)),
  write: (body) => api.PUT('/v1/recipients/{id}', { ...byID(id), body }),
})

export const preferencesEntry = (id: ID): Entry<Schemas['Preferences']> => ({
  read: () => api.GET('/v1/recipients/{id}/preferences', byID(id)),
  write: (body) => api.PUT('/v1/recipients/{id}/preferences', { ...byID(id), body }),
})

export const stationEntry = (id: ID): Entry<Schemas['Station']> => ({
  read: () => api.GET('/v1/stations/{id}', byID(id)),
  write: (body) => api.PUT('/v1/stations/{id}', { ...byID(id), body }),
})

export const topicEntry = (key: ID): Entry<Schemas['Topic']> => ({
  read: () => api.GET('/v1/topics/{key}', { params: { path: { key: String(key) } } }),
  write: (body) => api.PUT('/v1/topics/{key}', { params: { path: { key: String(key) } }, body }),
})

export const rulesEntry: Entry<Schemas['Rules']> = {
  read: () => api.GET('/v1/rules'),
  write: (body) => api.PUT('/v1/rules', { body }),
}

/** readIfAny answers null for an entry that does not exist. */
export async function readIfAny<T>(entry: Entry<T>): Call<T | null> {
  const answer = await entry.read()
  return answer.response.status === 404 ? { data: null, response: new Response() } : answer
}
