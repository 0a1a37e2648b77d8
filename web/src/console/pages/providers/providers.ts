import type { Schemas } from '@/api'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import type { Channel, Tone } from '../../lib/names'
import { allPages } from '../../lib/pages'
import { texts } from '../../lib/text'

export type Provider = Schemas['ProviderView']

export const at = (name: string) => ({ params: { path: { name } } })

/** useProviders loads them all, as it takes to see a group whole. */
export const useProviders = () =>
  useData(
    () => ['providers', 'all'],
    () => allPages((query) => api.GET('/v1/providers', { params: { query } })),
    { every: () => 5000 },
  )

/** carriersOf returns those that send notifications on a channel. */
export const carriersOf = (channel: Channel, all: Provider[] = []): Provider[] =>
  all.filter((provider) => provider.channel === channel && !provider.status_of)

/** groupOf returns those that fail over to each other, in the order of use. all is in order of name. */
export const groupOf = (provider: Provider, all: Provider[] = []): Provider[] =>
  all
    .filter((other) => provider.group && other.group === provider.group && other.channel === provider.channel)
    .sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0))

const tones = { healthy: 'good', held: 'warn', manual: 'warn', outage: 'bad', blocked: 'bad', unusable: 'bad' } as const
const names = texts<Record<keyof typeof tones, string>>(
  {
    healthy: 'Healthy',
    held: 'Throttled',
    manual: 'Paused by hand',
    outage: 'Paused: not answering',
    blocked: 'Paused: account problem',
    unusable: 'Needs its settings again',
  },
  {
    healthy: '正常',
    held: '限流中',
    manual: '已手动暂停',
    outage: '故障暂停',
    blocked: '账户异常暂停',
    unusable: '需要重新配置',
  },
)

export function health({ state, channel }: Provider): { name: string; tone: Tone } {
  const kind = channel ? (state.pause ?? (state.held_until ? 'held' : 'healthy')) : 'unusable'
  return { name: names[kind], tone: tones[kind] }
}

/** typeWords name the types. One that is missing here goes by the server's name for it. */
export const typeWords = texts<Record<string, { name: string; about: string }>>(
  {
    'aliyun-sms': { name: 'Aliyun SMS', about: 'Approved SMS templates, with receipts.' },
    'tencent-sms': { name: 'Tencent Cloud SMS', about: 'Approved SMS templates, with receipts.' },
    smtp: { name: 'Mail server (SMTP)', about: 'E-mail, with attachments.' },
    jpush: { name: 'JPush', about: 'Push to Android and iOS apps, by alias.' },
    'tencent-im': { name: 'Tencent IM', about: 'Chat messages to the accounts of your app.' },
    'wecom-app': { name: 'WeCom application', about: 'Messages to members of your company.' },
    'wecom-robot': { name: 'WeCom group robot', about: 'Posts to one group chat.' },
    'wechat-official': { name: 'WeChat Official Account', about: 'Template messages to followers, with receipts.' },
    webhook: { name: 'Webhook', about: 'Signed JSON, posted to one URL.' },
    rabbitmq: { name: 'RabbitMQ', about: 'Publishes to an exchange.' },
    http: { name: 'Your own gateway', about: 'Any channel, by an HTTP request that you describe.' },
  },
  {
    'aliyun-sms': { name: '阿里云短信', about: '使用已审核的短信模板，支持回执。' },
    'tencent-sms': { name: '腾讯云短信', about: '使用已审核的短信模板，支持回执。' },
    smtp: { name: '邮件服务器（SMTP）', about: '发送邮件，支持附件。' },
    jpush: { name: '极光推送', about: '按别名推送到 Android 和 iOS 应用。' },
    'tencent-im': { name: '腾讯云 IM', about: '向应用内账号发送单聊消息。' },
    'wecom-app': { name: '企业微信应用', about: '通过自建应用向企业成员发消息。' },
    'wecom-robot': { name: '企业微信群机器人', about: '向一个群聊发消息。' },
    'wechat-official': { name: '微信公众号', about: '向关注者发送模板消息，支持回执。' },
    webhook: { name: 'Webhook', about: '向一个地址推送带签名的 JSON。' },
    rabbitmq: { name: 'RabbitMQ', about: '发布消息到交换机。' },
    http: { name: '自有网关', about: '自定义 HTTP 请求，可用于任意渠道。' },
  },
)

export const typeName = (type: string): string => typeWords[type]?.name ?? type

/** onlyTemplates says whether a type sends nothing but approved templates. A gateway may take them too. */
export const onlyTemplates = (type: string): boolean => ['aliyun-sms', 'tencent-sms', 'wechat-official'].includes(type)
export const takesTemplates = (type: string): boolean => onlyTemplates(type) || type === 'http'

/** limitNames are those of what every type has. */
export const limitNames = texts(
  {
    type: 'Type',
    group: 'Failover group',
    priority: 'Order in the group',
    concurrency: 'Calls at once',
    rate: 'Messages a second',
    unlimited: 'Unlimited',
    timeout: 'Timeout',
    retry: 'Gaps between attempts',
    statusOf: 'Only for the status reports of',
  },
  {
    type: '类型',
    group: '故障切换组',
    priority: '组内顺序',
    concurrency: '并发数',
    rate: '每秒消息数上限',
    unlimited: '不限',
    timeout: '超时时间',
    retry: '重试间隔',
    statusOf: '专用于应用的状态回调',
  },
)
