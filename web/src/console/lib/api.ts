import createClient from 'openapi-fetch'
import { shallowRef } from 'vue'
import { answered, type paths, type Schemas } from '@/api'
import { parseJSON } from './json'

/** session is null while nobody is signed in. */
export const session = shallowRef<Schemas['Session'] | null>(null)

/** expired is set when the server has ended the session under an open page. */
export const expired = shallowRef(false)

/** base is where the server is as the browser sees it, with any path prefix. */
export const base = new URL('.', location.href).href

export const api = createClient<paths>({ baseUrl: base })

const copies = new WeakMap<Response, Response>()

api.use({
  onRequest: ({ request }) => request.headers.set('X-CSRF-Token', session.value?.csrf_token ?? 'none'),
  onResponse({ request, response, schemaPath }) {
    // A late refusal of the last session says nothing about this one.
    const current = request.headers.get('X-CSRF-Token') === session.value?.csrf_token
    if (response.status === 401 && current && schemaPath !== '/v1/session') expired.value = true
    if (response.ok) copies.set(response, response.clone())
  },
})

/** Call is what api.GET and its like return. */
export type Call<T> = Promise<{ data?: T; error?: unknown; response: Response }>

/** result returns a call's answer with every digit of its numbers, or throws an ApiError. */
export async function result<T>(call: Call<T>): Promise<T> {
  const data = await answered(call)
  const text = await copies.get((await call).response)?.text()
  return text ? (parseJSON(text) as T) : data
}
