import { shallowRef, watch, type Ref } from 'vue'
import { copyJSON } from './json'

/** useSettled returns a copy of a JSON value that follows it once typing has paused. */
export function useSettled<T>(source: () => T): Readonly<Ref<T>> {
  const settled = shallowRef(copyJSON(source()))
  watch(
    () => JSON.stringify(source()),
    (_now, _before, onCleanup) => {
      const timer = setTimeout(() => (settled.value = copyJSON(source())), 300)
      onCleanup(() => clearTimeout(timer))
    },
  )
  return settled
}
