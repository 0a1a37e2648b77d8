import { createParser } from 'eventsource-parser'
import { backoff, type Timer } from './browser'

/** longestSilence is a little over two of the server's heartbeats, at their default. */
const longestSilence = 40_000

/**
 * follow keeps the stream open until the function that it returns is called. It reports each event, and each try that
 * brought none. What an event holds is not used: lists are read afresh, so none can be missed or doubled.
 */
export function follow(open: (signal: AbortSignal) => Promise<Response>, report: (online: boolean) => void): () => void {
  let connection: AbortController | undefined
  let timer: Timer
  let failures = 0

  function hangUp() {
    clearTimeout(timer)
    connection?.abort()
    connection = undefined
  }

  async function listen(mine: AbortController, onEvent: () => void) {
    const watchSilence = () => {
      clearTimeout(timer)
      timer = setTimeout(() => mine.abort(), longestSilence)
    }
    watchSilence()
    const response = await open(mine.signal)
    if (!response.ok || !response.body) return
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
    const parser = createParser({ onEvent: ({ event }) => event !== 'end' && onEvent() })
    for (let chunk; !(chunk = await reader.read()).done && connection === mine;) {
      watchSilence()
      parser.feed(chunk.value)
    }
  }

  function connect() {
    hangUp()
    const mine = (connection = new AbortController())
    let heard = false
    const again = () => {
      if (connection !== mine) return
      hangUp()
      failures = heard ? 0 : failures + 1
      if (!heard) report(false)
      timer = setTimeout(connect, backoff(failures))
    }
    listen(mine, () => report((heard = true))).then(again, again)
  }

  connect()
  addEventListener('online', connect)
  return () => {
    removeEventListener('online', connect)
    hangUp()
  }
}
