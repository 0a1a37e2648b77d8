import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { channels, type Channel } from '../../lib/names'
import { allPages } from '../../lib/pages'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'

export type Message = Schemas['Send']
export type Format = NonNullable<Message['format']>
export type OutsideChannel = Exclude<Channel, 'inbox'>
/** Choice is the options that every outside channel takes. */
export type Choice = Pick<Schemas['SMSOptions'], 'provider' | 'templates' | 'params'>

export const consoleApplication = 'notifyhub-console'

const ownApplications = texts(
  {
    [consoleApplication]: 'Console',
    'notifyhub-colleagues': 'Colleagues',
    'notifyhub-alerts': 'Alerts',
    'notifyhub-status': 'Status webhooks',
  },
  {
    [consoleApplication]: '控制台',
    'notifyhub-colleagues': '同事消息',
    'notifyhub-alerts': '系统告警',
    'notifyhub-status': '状态回调',
  },
)

export const applicationName = (name: string): string => new Map(Object.entries(ownApplications)).get(name) ?? name

export const formatNames = texts<Record<Format, string>>(
  { text: 'Plain text', markdown: 'Markdown', html: 'HTML' },
  { text: '纯文本', markdown: 'Markdown', html: 'HTML' },
)

export const priorityNames = texts({ high: 'High', normal: 'Normal', bulk: 'Bulk' }, { high: '高', normal: '普通', bulk: '批量' })

export const fieldNames = texts(
  {
    title: 'Title',
    body: 'Body',
    format: 'Format',
    url: 'Link',
    template: 'Template',
    orderNumber: 'Order number',
    application: 'Application',
  },
  { title: '标题', body: '正文', format: '格式', url: '链接', template: '模板', orderNumber: '业务单号', application: '应用' },
)

export const channelsOf = (message: Message): Channel[] => (message.channels?.length ? message.channels : ['inbox'])

/** useProviders tells which providers serve each channel, and on which channels this operator can send. */
export function useProviders() {
  const providers = useData(
    () => ['providers-to-send-with'],
    () => allPages((query) => api.GET('/v1/providers', { params: { query } })),
  )
  const of = (channel: Channel) => providers.data?.items.filter((p) => p.channel === channel && !p.status_of) ?? []
  // Publishing to a queue takes a scope that only admins have.
  const usable = () => channels.filter((c) => c === 'inbox' || (of(c).length > 0 && (c !== 'mq' || can('admin'))))
  return { source: providers, of, usable }
}

export const allTemplates = (keep?: (template: Schemas['TemplateSummary']) => boolean) =>
  allPages((query) => api.GET('/v1/templates', { params: { query } }), keep)
