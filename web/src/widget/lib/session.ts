import { shallowReactive } from 'vue'
import { backoff, patience, type Timer } from './browser'

/** Granted is a token, or the answer of POST /v1/inbox-tokens as it is. Nothing means that the user has signed out. */
type Granted = string | { token?: string } | null | undefined
export type TokenSource = () => Granted | Promise<Granted>
export type Session = ReturnType<typeof createSession>
type Status = 'starting' | 'ready' | 'expired' | 'inactive'

const longestTimer = 2 ** 31 - 1

/** fetchToken asks the host application, which knows its user by their cookies. */
export async function fetchToken(url: string): Promise<Granted> {
  const response = await fetch(url, { mode: 'same-origin', cache: 'no-store' })
  if (response.status === 401 || response.status === 403) return null
  if (!response.ok) throw new Error(`${url} answered ${response.status}`)
  const text = (await response.text()).trim()
  return text.startsWith('{') ? (JSON.parse(text) as Granted) : text
}

function claimsOf(token: string): { sub?: string; exp?: number } {
  try {
    const json = atob(token.split('.')[1]?.replace(/-/g, '+').replace(/_/g, '/') ?? '')
    // PHP writes a numeric uid as a number, and two long ones could round to the same.
    return JSON.parse(json.replace(/("sub"\s*:\s*)(-?\d+)/, '$1"$2"')) as ReturnType<typeof claimsOf>
  } catch {
    return {}
  }
}

/** createSession keeps a token fresh, and signs requests with it. */
export function createSession(source: () => TokenSource | undefined) {
  const state = shallowReactive({ user: '', status: 'starting' as Status })
  let token = ''
  let renewal: Promise<void> | undefined
  let timer: Timer
  let closed = false
  let failures = 0 // of the source, in a row
  let refusals = 0 // by the server, in a row

  function renewIn(milliseconds: number) {
    clearTimeout(timer)
    timer = setTimeout(() => void renew(), Math.min(milliseconds, longestTimer))
  }

  function dropRenewal() {
    clearTimeout(timer)
    renewal = undefined
  }

  /** close is final: the 401 of a request that was still under way must not start the renewals again. */
  function close() {
    closed = true
    dropRenewal()
  }

  function hold(next: string) {
    dropRenewal()
    const { sub = '', exp = 0 } = claimsOf((token = next))
    state.user = sub
    state.status = sub ? 'ready' : 'expired'
    // On a clock that runs ahead every token looks spent. The server's 401 then says when it is.
    const life = exp * 1000 - Date.now()
    if (life > 2000) renewIn(life * 0.8)
  }

  function renew(): Promise<void> | undefined {
    const ask = source()
    if (closed || renewal || !ask) return renewal
    const attempt: Promise<void> = new Promise<Granted>((resolve, reject) => {
      setTimeout(() => reject(new Error('no answer')), patience)
      resolve(ask())
    })
      .then((granted) => {
        if (renewal !== attempt) return
        const next = (typeof granted === 'string' ? granted : granted?.token) ?? ''
        if (next && !claimsOf(next).sub) throw new Error('the answer is not a token')
        hold(next)
        if (next) failures = 0
        else renewIn(backoff(failures++))
      })
      .catch((cause: unknown) => {
        if (renewal !== attempt) return
        console.warn('notifyhub: could not get a token:', cause)
        renewal = undefined
        if (state.status === 'starting') state.status = 'expired'
        renewIn(backoff(failures++))
      })
    return (renewal = attempt)
  }

  /** use takes the token that the page gives, or asks the source if there is none. */
  function use(given: string) {
    hold(given)
    if (!state.user && renew()) state.status = 'starting'
  }

  /** retry tries at once, if the session is not working. */
  function retry() {
    if (state.status !== 'ready' && !renew()) hold(token)
  }

  /** send makes a request as a user. After a 401 it repeats it once with a new token, if that is still the same user's. */
  async function send(user: string, request: Request, repeated = false): Promise<Response> {
    if (user !== state.user) throw new Error('the user has changed')
    const used = token
    const signed = request.clone()
    signed.headers.set('Authorization', `Bearer ${used}`)
    const response = await fetch(signed)
    const inactive = response.status === 403 && (await response.clone().text()).includes('"recipient_inactive"')
    if (response.ok) refusals = 0
    if (response.status !== 401 && !inactive) return response

    if (!inactive && !repeated) {
      if (token === used && !refusals) await renew()
      if (token !== used) return send(user, request, true)
    }
    if (token === used && state.status === 'ready') {
      state.status = inactive ? 'inactive' : 'expired'
      renewIn(backoff(refusals++))
    }
    return response
  }

  return { state, use, retry, send, close }
}
