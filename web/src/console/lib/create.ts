import type { Call } from './api'

/** ifAbsent makes a PUT, which would replace what it finds, only if a look at the same name has found nothing. */
export async function ifAbsent<T>(look: Call<unknown>, put: () => Call<T>, code = 'already_exists'): Call<T> {
  const { error, response } = await look
  if (response.status === 404) return put()
  return response.ok ? { error: { code }, response: new Response(null, { status: 409 }) } : { error, response }
}
