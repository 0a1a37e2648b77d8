import type { Schemas } from '@/api'
import { formatNumber, formatSetDuration } from '../../lib/format'
import { channelNames, type Channel } from '../../lib/names'
import { about } from '../../lib/session'
import { texts } from '../../lib/text'

export const recipientRoleNames = texts<Record<Schemas['Colleague']['role'], string>>(
  { main: 'Main account', member: 'Member', customer: 'Customer' },
  { main: '主账号', member: '子账号', customer: '客户' },
)

/** terms are the words that these pages share. */
export const terms = texts(
  {
    id: 'ID',
    role: 'Role',
    phone: 'Phone',
    email: 'E-mail',
    locale: 'Language',
    timezone: 'Time zone',
    addresses: 'Addresses',
    attributes: 'Attributes',
    active: 'Active',
    inactive: 'Deactivated',
    send: 'Send a notification',
    create: 'Create',
    remove: 'Remove',
    quietHours: 'Quiet hours',
    repeats: 'Identical messages',
    caps: 'Frequency caps',
    allTopics: 'All topics',
    personalChannels: 'All personal channels',
    personalChannelsAre: 'Personal channels are all but Queue and Webhook.',
  },
  {
    id: 'ID',
    role: '角色',
    phone: '手机号',
    email: '邮箱',
    locale: '语言',
    timezone: '时区',
    addresses: '渠道地址',
    attributes: '自定义属性',
    active: '正常',
    inactive: '已停用',
    send: '发送通知',
    create: '创建',
    remove: '移除',
    quietHours: '免打扰时段',
    repeats: '重复消息',
    caps: '频次上限',
    allTopics: '所有主题',
    personalChannels: '所有个人渠道',
    personalChannelsAre: '个人渠道指消息队列和 Webhook 以外的渠道。',
  },
)

/** ruleChannelNames are the choices of a mute or a cap, where none stands for many. */
export const ruleChannelNames: Record<Channel | '', string> = { '': terms.personalChannels, ...channelNames }

/** addressedChannelNames are of the channels on which a person has an address. */
export const addressedChannelNames = (({ sms, email, jpush, im, wechat }) => ({ sms, email, jpush, im, wechat }))(channelNames)

export function quietHoursText({ from, to, timezone }: Schemas['QuietHours']): string {
  const fallback = about.value?.timezone
  return texts(
    `${from} to ${to}${to < from ? ' the next day' : ''}, in ${timezone ?? `the recipient’s time zone (${fallback} if they have none)`}`,
    `${from} 至${to < from ? '次日' : ''} ${to}，按${timezone ? ` ${timezone} 时区` : `接收人所在时区（未设置则为 ${fallback}）`}`,
  )
}

export const capText = ({ limit, per }: Schemas['Cap']): string =>
  texts(
    `At most ${formatNumber(limit)} in ${formatSetDuration(per)}`,
    `${formatSetDuration(per)}内最多 ${formatNumber(limit)} 条`,
  )

export const attributesText = (attributes?: object): string =>
  Object.keys(attributes ?? {}).length ? JSON.stringify(attributes) : ''

export const timezones = Intl.supportedValuesOf('timeZone').map((value) => ({ value }))
