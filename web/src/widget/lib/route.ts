import { shallowReactive, watch } from 'vue'
import { useListener } from './browser'

export const folders = ['all', 'unread', 'snoozed', 'archived'] as const
const views = [...folders, 'sent', 'compose', 'preferences'] as const
export type Folder = (typeof folders)[number]
export type View = (typeof views)[number]

const start = { view: 'all' as View, topic: '', q: '', item: '' }
export type Route = typeof start
const fields = Object.keys(start) as (keyof Route)[]

/** useRoute is what the user is looking at. While inUrl holds, it follows the URL's fragment, and the fragment follows it. */
export function useRoute(inUrl: () => boolean): Route {
  const route = shallowReactive({ ...start })
  const fragment = () => new URLSearchParams(location.hash.slice(1))

  function parse(): Route {
    const params = fragment()
    const given = Object.fromEntries(fields.map((field) => [field, params.get(field) ?? '']))
    // The item becomes part of a path, where a word such as "me" would name another call.
    const item = given.item?.match(/^\d+$/)?.[0] ?? ''
    return { ...start, ...given, item, view: views.find((view) => view === given.view) ?? start.view }
  }

  function read() {
    if (inUrl()) Object.assign(route, parse())
  }

  read()
  useListener(window, 'hashchange', read)
  watch(route, () => {
    const [before, params] = [parse(), fragment()]
    const changed = fields.filter((field) => route[field] !== before[field])
    if (!inUrl() || !changed.length) return
    for (const field of changed) {
      if (route[field] === start[field]) params.delete(field)
      else params.set(field, route[field])
    }
    const url = new URL(location.href)
    url.hash = params.toString()
    // Typing a search would fill the history.
    history[changed.join() === 'q' ? 'replaceState' : 'pushState'](history.state, '', url)
  })
  return route
}
