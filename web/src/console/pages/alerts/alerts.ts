import type { RouteLocationRaw } from 'vue-router'
import type { Schemas } from '@/api'
import { channelNames } from '../../lib/names'
import { providerPath } from '../../lib/paths'
import { language, texts } from '../../lib/text'

export type Alert = Schemas['Alert']

export const severityNames = texts<Record<Alert['severity'], string>>(
  { warning: 'Warning', critical: 'Critical' },
  { warning: '警告', critical: '严重' },
)

const channel = (name: string) => (channelNames as Record<string, string>)[name] ?? name

const titles = texts<Record<Alert['kind'], (subject: string) => string>>(
  {
    provider_paused: (name) => `${name} is paused`,
    failure_rate: (name) => `Many failures: ${channel(name)}`,
    backlog: (name) => `Backlog at ${name}`,
    stuck: () => 'Work is stuck',
    schedule_failed: () => 'Schedules have failed',
  },
  {
    provider_paused: (name) => `${name} 已暂停`,
    failure_rate: (name) => `${channel(name)}失败率过高`,
    backlog: (name) => `${name} 消息积压`,
    stuck: () => '任务停滞',
    schedule_failed: () => '定时发送失败',
  },
)

export const title = ({ kind, subject }: Alert): string => titles[kind](subject)

/** summary picks from the server's two lines, of which the first is Chinese. */
export function summary(alert: Alert): string {
  const lines = alert.summary.split('\n')
  return (lines.length === 2 && lines[language === 'zh' ? 0 : 1]) || alert.summary
}

/** remedy says where to go about an alert. Stuck work has no such place but the server's log. */
export function remedy({ kind, subject }: Alert): { to: RouteLocationRaw; label: string } | undefined {
  switch (kind) {
    case 'provider_paused':
    case 'backlog':
      return { to: providerPath(subject), label: texts('Open the provider', '查看服务商') }
    case 'failure_rate':
      return { to: { path: '/failures', query: { channel: subject } }, label: texts('See the failures', '处理失败记录') }
    case 'schedule_failed':
      return { to: { path: '/schedules', query: { failing: 'true' } }, label: texts('See the schedules', '查看定时任务') }
    case 'stuck':
      return undefined
  }
}
