import type { Schemas } from '@/api'
import type { Role } from './session'
import { texts } from './text'

export type Channel = Schemas['Target']['channel']
export type State = Schemas['Target']['status']
export type Status = Schemas['Notification']['status']
export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet'

export const channelNames = texts<Record<Channel, string>>(
  { inbox: 'Inbox', sms: 'SMS', jpush: 'Push', im: 'IM', wechat: 'WeChat', email: 'E-mail', mq: 'Queue', webhook: 'Webhook' },
  { inbox: '站内信', sms: '短信', jpush: '推送', im: 'IM', wechat: '微信', email: '邮件', mq: '消息队列', webhook: 'Webhook' },
)
export const channels = Object.keys(channelNames) as Channel[]

/** stateNames are those of a target. */
export const stateNames = texts<Record<State, string>>(
  {
    pending: 'Pending',
    processing: 'Sending',
    succeeded: 'Succeeded',
    failed: 'Failed',
    skipped: 'Skipped',
    unknown: 'Unknown',
    canceled: 'Canceled',
  },
  {
    pending: '等待中',
    processing: '发送中',
    succeeded: '成功',
    failed: '失败',
    skipped: '已跳过',
    unknown: '结果未知',
    canceled: '已取消',
  },
)

/** statusNames add those of a notification. */
export const statusNames: Record<State | Status, string> = {
  ...stateNames,
  ...texts({ scheduled: 'Scheduled', partial: 'Partly failed' }, { scheduled: '定时待发', partial: '部分失败' }),
}

export const statusTones: Record<State | Status, Tone> = {
  pending: 'busy',
  processing: 'busy',
  scheduled: 'busy',
  succeeded: 'good',
  failed: 'bad',
  partial: 'warn',
  unknown: 'warn',
  skipped: 'quiet',
  canceled: 'quiet',
}

export const roleNames = texts<Record<Role, string>>(
  { viewer: 'Viewer', operator: 'Operator', admin: 'Admin' },
  { viewer: '只读', operator: '运维', admin: '管理员' },
)

/** words are those that many pages use. */
export const words = texts(
  {
    cancel: 'Cancel',
    close: 'Close',
    save: 'Save',
    saved: 'Saved',
    edit: 'Edit',
    delete: 'Delete',
    deleted: 'Deleted',
    retry: 'Try again',
    loading: 'Loading',
    name: 'Name',
    status: 'Status',
    channel: 'Channel',
    provider: 'Provider',
    topic: 'Topic',
    recipient: 'Recipient',
    station: 'Station',
    reason: 'Reason',
    time: 'Time',
    actions: 'Actions',
    yes: 'Yes',
    no: 'No',
  },
  {
    cancel: '取消',
    close: '关闭',
    save: '保存',
    saved: '已保存',
    edit: '编辑',
    delete: '删除',
    deleted: '已删除',
    retry: '重试',
    loading: '加载中',
    name: '名称',
    status: '状态',
    channel: '渠道',
    provider: '服务商',
    topic: '主题',
    recipient: '接收人',
    station: '服务站',
    reason: '原因',
    time: '时间',
    actions: '操作',
    yes: '是',
    no: '否',
  },
)
