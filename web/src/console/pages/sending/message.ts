import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import type { Channel } from '../../lib/names'
import { allPages } from '../../lib/pages'
import { texts } from '../../lib/text'

export type Message = Schemas['Send']
export type Format = NonNullable<Message['format']>
export type OutsideChannel = Exclude<Channel, 'inbox'>
/** Choice is the options that every outside channel takes, and a queue's routing key. */
export type Choice = Pick<Schemas['MQOptions'], 'provider' | 'templates' | 'params' | 'routing_key'>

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

export const allTemplates = (keep?: (template: Schemas['TemplateSummary']) => boolean) =>
  allPages((query) => api.GET('/v1/templates', { params: { query } }), keep)
