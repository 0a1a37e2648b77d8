// The API's PUT creates or replaces a whole entry. These make "create" and "change" of it.
import { reactive } from 'vue'
import { result, type Call } from '../../lib/api'
import { ifAbsent } from '../../lib/create'
import { useAction } from '../../lib/data'
import { copyJSON } from '../../lib/json'
import { words } from '../../lib/names'

/** Entry is one thing that the API reads and writes whole. */
export interface Entry<T> {
  read(): Call<T>
  write(body: T): Call<T>
}

const create = <T>(entry: Entry<T>, body: T) => ifAbsent(entry.read(), () => entry.write(body), 'id_taken')

/** amend changes some fields of an entry as it is now, so that what others have changed since the page loaded stays. */
export async function amend<T>(entry: Entry<T>, changes: Partial<T>): Call<T> {
  const read = entry.read()
  return (await read).response.ok ? entry.write({ ...(await result(read)), ...changes }) : read
}

/** changesOf returns the fields of after that differ from before. One that was removed is undefined. */
function changesOf<T extends object>(before: T, after: T): Partial<T> {
  const fields = Object.keys({ ...before, ...after }) as (keyof T)[]
  const changed = fields.filter((field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]))
  return Object.fromEntries(changed.map((field) => [field, after[field]])) as Partial<T>
}

/** useForm returns a copy of start to edit, and the action that saves it. */
export function useForm<T extends object>(
  start: T,
  exists: boolean,
  entryOf: (form: T) => Entry<T>,
  then: (saved: T) => unknown,
) {
  const before = copyJSON(start)
  const form = reactive(copyJSON(start)) as T
  const call = () => (exists ? amend(entryOf(form), changesOf(before, form)) : create(entryOf(form), form))
  return { form, save: useAction(call, { inline: true, done: words.saved, then }) }
}
