import type { Schemas } from '@/api'
import { formatTime } from '../../lib/format'
import { channelNames, statusTones, type State, type Tone } from '../../lib/names'
import { language } from '../../lib/text'
import { advice, isUnderWay, waitNames } from '../targets/target'
import { eventWords as t, outcomeNames, outcomeTones } from './eventWords'
import type { Notification, Story } from './trace'

/** TimelineEvent is one line of a timeline. One without a time is how things stand now. */
export interface TimelineEvent {
  at?: string
  tone: Tone
  title: string
  text?: string
  story?: Story
  /** Set on the event that gave its delivery the result that it has. */
  status?: State
  attempt?: Schemas['Attempt']
  /** How often in a row the provider gave this answer. */
  times?: number
  link?: { to: string; label: string }
}

/** eventsOf tells what happened to a notification and to some of its deliveries, in order. */
export function eventsOf(notification: Notification, stories: Story[]): TimelineEvent[] {
  const { created_at, send_at, canceled_at, recalled_at, resolved_at, channels, routing } = notification
  const ways = channels.map((channel) => channelNames[channel]).join(routing?.mode ? ' → ' : ' · ')
  const text = [ways, t.modes[routing?.mode ?? 'all'], send_at && t.scheduled(formatTime(send_at))].filter(Boolean).join(' — ')

  // A recall and a resolve cancel too.
  const canceled = canceled_at !== recalled_at && canceled_at !== resolved_at ? canceled_at : undefined
  const endings: TimelineEvent[] = [
    { at: canceled, tone: 'quiet', title: t.canceled },
    { at: recalled_at, tone: 'warn', title: t.recalled },
    { at: resolved_at, tone: 'quiet', title: t.resolved },
  ]
  const events = [
    ...endings.filter(({ at }) => at),
    ...[...stories].reverse().flatMap((story) => storyEvents(notification, story)),
  ]
  const moment = ({ at }: TimelineEvent) => (at ? Date.parse(at) : Number.MAX_SAFE_INTEGER)
  return [{ at: created_at, tone: 'busy', title: t.accepted, text }, ...events.sort((a, b) => moment(a) - moment(b))]
}

function storyEvents(notification: Notification, story: Story): TimelineEvent[] {
  const events = [...beginning(notification, story), ...attempts(story)]
  const deciding = events.filter(({ attempt }) => attempt && decided(story, attempt)).at(-1)
  if (deciding) deciding.status = story.status
  else events.push({ ...result(story), tone: statusTones[story.status], status: story.status })

  if (story.delivered_at && !story.history.some(({ outcome }) => outcome === 'delivered')) {
    events.push({ at: story.delivered_at, tone: 'good', title: outcomeNames.delivered })
  }
  if (story.read_at) events.push({ at: story.read_at, tone: 'good', title: t.read })
  if (story.dismissed_at) events.push({ at: story.dismissed_at, tone: 'quiet', title: t.dismissed })
  return events.map((event) => ({ ...event, story }))
}

function beginning({ routing, channels }: Notification, story: Story): TimelineEvent[] {
  const { created_at: at, replay, held } = story
  const events: TimelineEvent[] = []
  if (story.replay_of) {
    const link = replay && { to: `/replays/${replay.id}`, label: t.seeReplay }
    events.push({ at, tone: 'busy', title: t.replayed(replay?.by), text: replay?.reason, link })
  } else if (routing?.mode === 'first' && story.channel !== channels[0]) {
    events.push({ at, tone: 'warn', title: t.fellBack })
  }
  if (held) events.push({ at: held.until, tone: 'quiet', title: t.held[held.for] })
  return events
}

/** attempts folds a run of equal answers, as a night of probes gives, into its last. */
function attempts({ history }: Story): TimelineEvent[] {
  const events: TimelineEvent[] = []
  for (const attempt of history) {
    const { at, outcome, provider, code, explanation } = attempt
    const before = events.at(-1)?.attempt
    const repeats = before?.outcome === outcome && before.provider === provider && before.code === code
    const times = repeats ? (events.pop()?.times ?? 1) + 1 : 1
    events.push({
      at,
      tone: outcomeTones[outcome],
      title: outcomeNames[outcome],
      text: explanation?.[language].meaning,
      attempt,
      times,
    })
  }
  return events
}

function decided(story: Story, { outcome, code }: Schemas['Attempt']): boolean {
  if (story.status === 'succeeded') return outcomeTones[outcome] === 'good'
  if (story.status === 'failed' && outcome === 'undelivered') return true
  return (
    (story.status === 'failed' || story.status === 'unknown') && (code ?? '') === story.reason && outcomeTones[outcome] !== 'good'
  )
}

/** result is a delivery's state, where no call to a provider accounts for it. */
function result(story: Story): Omit<TimelineEvent, 'tone'> {
  const { finished_at: at, digest, waiting_for, next_attempt_at } = story
  const text = story.reason ? advice(story).meaning : undefined
  if (digest)
    return {
      at,
      title: t.inDigest,
      text: isUnderWay(story) ? undefined : text,
      link: { to: `/notifications/${digest}`, label: t.seeDigest },
    }
  if (isUnderWay(story)) {
    const cause = waiting_for === 'provider' ? story.explanation?.[language].meaning : undefined
    return {
      title: waiting_for ? waitNames[waiting_for] : t.sending,
      text: next_attempt_at ? t.next(formatTime(next_attempt_at)) : cause,
    }
  }
  if (story.status === 'succeeded') return { at, title: story.item ? t.inInbox : t.sent }
  return { at, title: story.history.length || story.status === 'unknown' ? t.ended : t.notSent, text }
}
