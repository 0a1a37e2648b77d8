import type { Timer } from './browser'

// A browser opens six connections to a host over HTTP/1.1, so tabs share one stream. Web Locks would choose who holds
// it, but a page on plain HTTP has none, and a tab that hangs keeps its lock.

/** A later claim has a higher rank. Its fraction is random, and settles claims that are made together. */
type Message = { type: 'ask' } | { type: 'leave' } | { type: 'lead'; rank: number } | { type: 'news'; online: boolean }
type Report = (online: boolean) => void

const askEvery = 2000
const answerWithin = 1000
const settleWithin = 150

/**
 * share runs lead in one of the tabs that give the same name, and passes what it reports to all of them. It returns the
 * function that leaves. Followers ask and the leader answers, because a hidden tab's timers are slowed but its messages are not.
 */
export function share(name: string, lead: (report: Report) => () => void, onNews: Report): () => void {
  const channel = new BroadcastChannel(name)
  const post = (message: Message) => channel.postMessage(message)
  let highest = 0
  let rank = 0 // while this tab leads
  let stop: (() => void) | undefined
  let timer: Timer

  function after(milliseconds: number, task: () => void) {
    clearTimeout(timer)
    timer = setTimeout(task, milliseconds)
  }

  function ask() {
    post({ type: 'ask' })
    after(answerWithin, claim)
  }

  function claim() {
    rank = highest = Math.floor(highest) + 1 + Math.random()
    post({ type: 'lead', rank })
    after(settleWithin, () => (stop = lead(report)))
  }

  function report(online: boolean) {
    post({ type: 'news', online })
    onNews(online)
  }

  function stepDown() {
    stop?.()
    stop = undefined
    rank = 0
  }

  channel.onmessage = ({ data }: MessageEvent<Message>) => {
    if (data.type === 'news') return onNews(data.online)
    if (data.type === 'lead' && data.rank > rank) {
      highest = Math.max(highest, data.rank)
      stepDown()
      after(askEvery * (1 + Math.random()), ask) // the first to ask does so for all
    } else if (rank) {
      post({ type: 'lead', rank })
    } else if (data.type === 'leave') claim()
  }
  ask()

  return () => {
    if (rank) post({ type: 'leave' })
    stepDown()
    clearTimeout(timer)
    channel.close()
  }
}
