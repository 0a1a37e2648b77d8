import type { RouteLocationRaw } from 'vue-router'
import type { Query, Schemas } from '@/api'
import { api, type Call } from '../../lib/api'
import type { Page } from '../../lib/data'
import { formatSetDuration } from '../../lib/format'
import { texts } from '../../lib/text'
import { consoleApplication } from '../sending/message'
import { describeCron } from './cron'

export type Kind = 'schedule' | 'reminder'
/** Entry is a schedule, which has a cron, or a reminder, which has a date. */
export type Entry = Omit<Schemas['Schedule'] & Schemas['Reminder'], 'cron' | 'date'> & { cron?: string; date?: string }

/** Place tells an entry from every other. */
export interface Place {
  kind: Kind
  name: string
  application: string
}

export const placeOf = (kind: Kind, entry: Entry): Place => ({ kind, name: String(entry.name), application: entry.application })

export const pathOf = ({ kind, name }: Pick<Place, 'kind' | 'name'>): string => `/schedules/${kind}/${encodeURIComponent(name)}`

export const linkTo = (place: Place): RouteLocationRaw => ({
  path: pathOf(place),
  query: place.application === consoleApplication ? {} : { application: place.application },
})

export const listOf = (kind: Kind): RouteLocationRaw => ({ path: '/schedules', query: kind === 'reminder' ? { kind } : {} })

const paramsOf = ({ name, application }: Place) => ({ path: { name }, query: { application } })

/** book makes the calls that schedules and reminders have alike. */
export const book = {
  list: (kind: Kind, query: Query<'listSchedules'>): Call<Page<Entry>> => api.GET(`/v1/${kind}s`, { params: { query } }),
  get: (place: Place): Call<Entry> => api.GET(`/v1/${place.kind}s/{name}`, { params: paramsOf(place) }),
  put: ({ kind, name }: Place, entry: Partial<Entry>): Call<Entry> =>
    api.PUT(`/v1/${kind}s/{name}`, { params: { path: { name } }, body: entry as Required<Entry> }),
  delete: (place: Place) => api.DELETE(`/v1/${place.kind}s/{name}`, { params: paramsOf(place) }),
  run: ({ kind, name }: Place, key: string) =>
    api.POST(`/v1/${kind}s/{name}/run`, { params: { path: { name }, header: { 'Idempotency-Key': key } } }),
  runs: (place: Place, page: Query<'listScheduleRuns'>) =>
    api.GET(`/v1/${place.kind}s/{name}/runs`, {
      params: { ...paramsOf(place), query: { application: place.application, ...page } },
    }),
  setPaused: (place: Place, paused: boolean) =>
    api.POST(`/v1/schedules/{name}/${paused ? 'pause' : 'resume'}`, { params: paramsOf(place) }),
}

export const entryWords = texts(
  {
    when: 'When',
    zone: 'Time zone',
    next: 'Next run',
    start: 'Not before',
    end: 'Not after',
    create: { schedule: 'New schedule', reminder: 'New reminder' },
    statuses: { active: 'Active', paused: 'Paused', finished: 'Finished' },
    failing: 'Last run failed',
    missed: 'After downtime',
    policies: { latest: 'Send the latest missed run', skip: 'Skip missed runs' },
    expires: 'Expires after',
    pinned: 'Pinned for',
    yearly: (day: string, time: string) => `Every year on ${day} at ${time}`,
    once: (date: string, time: string) => `${date} at ${time}`,
    lead: (moment: string, lead: string) => `${moment}, ${lead} ahead`,
  },
  {
    when: '执行时间',
    zone: '时区',
    next: '下次执行',
    start: '生效时间',
    end: '截止时间',
    create: { schedule: '新建周期任务', reminder: '新建日期提醒' },
    statuses: { active: '运行中', paused: '已暂停', finished: '已结束' },
    failing: '上次执行失败',
    missed: '停机恢复后',
    policies: { latest: '补发最近一次', skip: '跳过错过的执行' },
    expires: '有效期',
    pinned: '置顶时长',
    yearly: (day, time) => `每年 ${day} ${time}`,
    once: (date, time) => `${date} ${time}`,
    lead: (moment, lead) => `${moment}，提前 ${lead}`,
  },
)

/** describeTimes says in words when an entry is due. */
export function describeTimes({ cron, date = '', time = '', repeat, lead }: Partial<Entry>): string {
  if (cron) return describeCron(cron)
  const moment = repeat === 'yearly' ? entryWords.yearly(date.slice(5), time) : entryWords.once(date, time)
  return lead ? entryWords.lead(moment, formatSetDuration(lead)) : moment
}
