import { shallowRef } from 'vue'
import { ApiError, type Schemas } from '@/api'
import { api, expired, result, session } from './api'
import { queries } from './data'

export type Role = Schemas['Session']['role']
export const roles: readonly Role[] = ['viewer', 'operator', 'admin']

export const about = shallowRef<Schemas['About']>()

/** can says whether to offer something. The server decides whether it is allowed. */
export function can(role: Role): boolean {
  return !!session.value && roles.indexOf(session.value.role) >= roles.indexOf(role)
}

export async function signIn(name: string, password: string): Promise<void> {
  const next = await result(api.POST('/v1/session', { body: { name, password } }))
  if (next.name !== session.value?.name) queries.clear() // another's data may be unmasked
  session.value = next
  expired.value = false
  void queries.invalidateQueries()
}

export async function signOut(): Promise<void> {
  await result(api.DELETE('/v1/session')).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 401)) throw error
  })
  session.value = null
  queries.clear()
}

/** refreshSession follows a change of role, and a sign-in or sign-out in another tab. */
export async function refreshSession(): Promise<void> {
  try {
    session.value = await result(api.GET('/v1/session'))
    expired.value = false
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error
    expired.value = !!session.value
  }
}

export async function start(): Promise<void> {
  const [server] = await Promise.all([result(api.GET('/about')), refreshSession()])
  about.value = server
  if (server.demo && !session.value) await tryRole('admin').catch(() => undefined) // the sign-in page is left
}

/** tryRole signs in with one of the demo's published accounts. */
export async function tryRole(role: Role): Promise<void> {
  const demo = about.value?.demo
  await signIn(demo?.operators[role] ?? '', demo?.password ?? '')
}
