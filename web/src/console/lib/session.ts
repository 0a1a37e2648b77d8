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

/** isMasked tells an id that looks like a phone number, and so has reached a viewer in a form that leads to nobody. */
export const isMasked = (id?: string | number): boolean => !can('operator') && String(id).includes('****')

function unlessSignedOut(error: unknown): undefined {
  if (!(error instanceof ApiError && error.status === 401)) throw error
}

function adopt(next: Schemas['Session']): void {
  // What is masked depends on the role: a viewer must not see the full numbers, nor an operator save the masked ones.
  if (next.name !== session.value?.name || next.role !== session.value.role) queries.clear()
  session.value = next
  if (expired.value) void queries.invalidateQueries()
  expired.value = false
}

export async function signIn(name: string, password: string): Promise<void> {
  adopt(await result(api.POST('/v1/session', { body: { name, password } })))
}

export async function signOut(): Promise<void> {
  await result(api.DELETE('/v1/session')).catch(unlessSignedOut)
  session.value = null
  queries.clear()
}

/** refreshSession follows a change of role, and a sign-in or sign-out in another tab. */
export async function refreshSession(): Promise<void> {
  const before = session.value
  const now = await result(api.GET('/v1/session')).catch(unlessSignedOut)
  if (session.value !== before) return // a sign-in or a sign-out has overtaken this answer
  if (now) adopt(now)
  else expired.value = !!before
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
