import type { Call } from './api'
import type { Page, PageCall } from './data'

/** allPages follows a list to its end, and answers as if it were one page. Only the items that pass keep are in it. */
export async function allPages<T>(call: PageCall<T>, keep: (item: T) => boolean = () => true): Call<Page<T>> {
  const items: T[] = []
  for (let cursor: string | undefined; ;) {
    const answer = await call({ cursor, limit: 200 })
    if (!answer.data) return answer
    items.push(...answer.data.items.filter(keep))
    cursor = answer.data.next_cursor
    // The last page's body must not stand in for the whole.
    if (!cursor) return { data: { items }, response: new Response() }
  }
}
