import type { Schemas } from '@/api'
import type { Column } from '../../lib/columns'
import { channelNames, stateNames, words } from '../../lib/names'
import { isMasked } from '../../lib/session'
import { language, texts } from '../../lib/text'

export type Target = Schemas['Target']

export const waitNames = texts<Record<NonNullable<Target['waiting_for']>, string>>(
  {
    time: 'Waiting for its time',
    quiet_hours: 'Held until quiet hours end',
    digest: 'Waiting to go in a digest',
    turn: 'Waiting for an earlier message to go first',
    provider: 'Waiting for its provider to resume',
    retry: 'Waiting to be tried again',
    worker: 'About to be sent',
  },
  {
    time: '等待发送时间',
    quiet_hours: '免打扰时段，暂缓发送',
    digest: '等待合并发送',
    turn: '等待前一条消息先发出',
    provider: '等待服务商恢复',
    retry: '等待重试',
    worker: '即将发送',
  },
)

const t = texts(
  {
    to: 'To',
    address: 'Address',
    code: 'Error code',
    remedy: 'Remedy',
    key: 'Order number',
    template: 'Template',
    attempts: 'Attempts',
    finished: 'Finished',
    notification: 'Notification ID',
    id: 'Delivery ID',
    whole: 'No named recipient',
    unexplained: (code: string) => (code ? `The provider answered with the code ${code}.` : 'The provider gave no reason.'),
    lookUp: 'Read its own words in the timeline, mend the cause, then replay.',
  },
  {
    to: '发送对象',
    address: '地址',
    code: '错误码',
    remedy: '处理建议',
    key: '业务单号',
    template: '模板',
    attempts: '尝试次数',
    finished: '完成时间',
    notification: '通知 ID',
    id: '记录 ID',
    whole: '未指定接收人',
    unexplained: (code) => (code ? `服务商返回了错误码 ${code}。` : '服务商没有给出原因。'),
    lookUp: '请在时间线中查看服务商的原始返回，排除原因后重发。',
  },
)

/** advice says what a reason means and what to do, also for a code that the server does not know. */
export function advice(cause: Pick<Target, 'reason' | 'explanation'>): Schemas['Advice'] {
  return cause.explanation?.[language] ?? { meaning: t.unexplained(cause.reason), remedy: t.lookUp }
}

/** why says what a delivery waits for, or why it has not succeeded. */
export function why(target: Target): string {
  if (target.waiting_for) return waitNames[target.waiting_for]
  return target.reason || isFailure(target) ? advice(target).meaning : ''
}

export function addressee(target: Target): string {
  if (target.recipient) return `${words.recipient} ${target.recipient}`
  return target.station ? `${words.station} ${target.station}` : (target.address ?? t.whole)
}

export const isUnderWay = (target: Target): boolean => target.status === 'pending' || target.status === 'processing'

const isFailure = (target: Target) =>
  target.status === 'failed' || target.status === 'unknown' || target.reason === 'no_main_account'

export const isOpenFailure = (target: Target): boolean => isFailure(target) && !target.superseded_by && !target.dismissed_at

/** timelineLink leads to the timeline of a delivery's notification, for its addressee alone. */
export function timelineLink({ notification, recipient, station }: Target) {
  const query = recipient ? { recipient } : station ? { station } : {}
  return { path: `/notifications/${notification}`, query: isMasked(recipient || station) ? {} : query }
}

export const targetColumns: Column<Target>[] = [
  { key: 'time', label: words.time, time: (row) => row.created_at },
  { key: 'key', label: t.key, value: (row) => row.business_key },
  { key: 'to', label: t.to },
  { key: 'recipient', label: words.recipient, value: (row) => row.recipient, exportOnly: true },
  { key: 'station', label: words.station, value: (row) => row.station, exportOnly: true },
  { key: 'address', label: t.address, value: (row) => row.address, exportOnly: true },
  { key: 'channel', label: words.channel, value: (row) => channelNames[row.channel] },
  { key: 'provider', label: words.provider, value: (row) => row.provider, exportOnly: true },
  { key: 'status', label: words.status, value: (row) => stateNames[row.status] },
  { key: 'why', label: words.reason, value: why, kind: 'wide' },
  { key: 'code', label: t.code, value: (row) => row.reason, exportOnly: true },
  { key: 'remedy', label: t.remedy, value: (row) => row.explanation?.[language].remedy, exportOnly: true },
  { key: 'attempts', label: t.attempts, value: (row) => row.attempts, kind: 'number', exportOnly: true },
  { key: 'topic', label: words.topic, value: (row) => row.topic, exportOnly: true },
  { key: 'template', label: t.template, value: (row) => row.template, exportOnly: true },
  { key: 'finished', label: t.finished, time: (row) => row.finished_at, exportOnly: true },
  { key: 'notification', label: t.notification, value: (row) => row.notification, exportOnly: true },
  { key: 'id', label: t.id, value: (row) => row.id, exportOnly: true },
  { key: 'timeline', label: words.actions, kind: 'actions' },
]
