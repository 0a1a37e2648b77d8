import { ref, watch, type Ref } from 'vue'
import { useListener, type Timer } from './browser'
import { follow } from './stream'
import { share } from './tabs'

const gatherFor = 100
/** readEvery bounds what a run of events costs the server, since every tab reads for itself. */
const readEvery = 1000

/** useLive calls onChange whenever the inbox may have changed, and returns whether the stream works. */
export function useLive(
  name: string,
  ready: Ref<boolean>,
  open: (signal: AbortSignal) => Promise<Response>,
  onChange: () => void,
): Ref<boolean> {
  const online = ref(true)
  const awake = ref(true)
  let gathering: Timer
  let lastRead = -Infinity

  // A failed try counts as a change too, so that a proxy which breaks only the stream leaves the inbox polling.
  function onNews(working: boolean) {
    online.value = working
    const wait = Math.max(gatherFor, lastRead + readEvery - performance.now())
    gathering ??= setTimeout(() => {
      gathering = undefined
      lastRead = performance.now()
      onChange()
    }, wait)
  }

  function wake() {
    awake.value = true
    onChange()
  }

  useListener(window, 'pagehide', () => (awake.value = false))
  useListener(document, 'freeze', () => (awake.value = false))
  useListener(window, 'pageshow', () => awake.value || wake())
  useListener(document, 'resume', wake)
  useListener(document, 'visibilitychange', () => document.hidden || onChange())

  // A tab whose own token has run out must not lead those that have a good one.
  watch(
    () => ready.value && awake.value,
    (able, _, onCleanup) => able && onCleanup(share(name, (report) => follow(open, report), onNews)),
    { immediate: true, flush: 'sync' },
  )
  return online
}
