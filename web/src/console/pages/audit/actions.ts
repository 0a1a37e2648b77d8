import type { RouteLocationRaw } from 'vue-router'
import type { Schemas } from '@/api'
import { below, providerPath, recipientPath, templatePath } from '../../lib/paths'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'

type Words = [en: string, zh: string]

interface Area {
  name: Words
  /** By what follows the dot. */
  actions: Record<string, Words>
  link?: (subject: string) => RouteLocationRaw | undefined
}

const forAdmins = (path: string) => () => (can('admin') ? path : undefined)

// An action is its area, a dot, and what was done.
const areas: Record<string, Area> = {
  replay: {
    name: ['Replays', '重发'],
    link: below('/replays'),
    actions: {
      start: ['Started a replay', '发起重发'],
      continue: ['Continued a replay', '继续重发'],
      stop: ['Stopped a replay', '停止重发'],
    },
  },
  failures: { name: ['Failures', '失败处理'], actions: { dismiss: ['Dismissed failures', '忽略失败记录'] } },
  notification: {
    name: ['Notifications', '通知'],
    link: below('/notifications'),
    actions: {
      send: ['Sent a notification', '发送通知'],
      cancel: ['Canceled a notification', '取消通知'],
      recall: ['Recalled a notification', '撤回通知'],
      resolve: ['Marked a notification resolved', '将通知标记为已处理'],
      reschedule: ['Moved a notification', '修改通知的发送时间'],
    },
  },
  schedule: {
    name: ['Schedules', '定时任务'],
    link: (prefix) => ({ path: '/schedules', query: { prefix } }),
    actions: {
      put: ['Saved a schedule', '保存定时任务'],
      delete: ['Deleted a schedule', '删除定时任务'],
      pause: ['Paused a schedule', '暂停定时任务'],
      resume: ['Resumed a schedule', '恢复定时任务'],
      run: ['Ran a schedule by hand', '手动执行定时任务'],
    },
  },
  reminder: {
    name: ['Reminders', '提醒'],
    actions: {
      put: ['Saved a reminder', '保存提醒'],
      delete: ['Deleted a reminder', '删除提醒'],
      pause: ['Paused a reminder', '暂停提醒'],
      resume: ['Resumed a reminder', '恢复提醒'],
      run: ['Ran a reminder by hand', '手动执行提醒'],
    },
  },
  template: {
    name: ['Templates', '模板'],
    link: templatePath,
    actions: {
      put: ['Saved a template', '保存模板'],
      rollback: ['Restored a template’s version', '回滚模板版本'],
      delete: ['Deleted a template', '删除模板'],
    },
  },
  recipient: {
    name: ['Recipients', '接收人'],
    link: recipientPath,
    actions: { put: ['Saved a recipient', '保存接收人'], delete: ['Deleted a recipient', '删除接收人'] },
  },
  preferences: {
    name: ['Preferences', '接收偏好'],
    link: recipientPath,
    actions: { put: ['Changed a recipient’s preferences', '修改接收偏好'] },
  },
  station: {
    name: ['Stations', '服务站'],
    link: (station) => ({ path: '/recipients', query: { station } }),
    actions: { put: ['Saved a station', '保存服务站'] },
  },
  topic: {
    name: ['Topics', '主题'],
    link: () => '/topics',
    actions: { put: ['Saved a topic', '保存主题'], delete: ['Deleted a topic', '删除主题'] },
  },
  rules: { name: ['Rules', '规则'], actions: { put: ['Changed the rules', '修改规则'] } },
  suppression: {
    name: ['Suppression list', '禁发名单'],
    actions: { add: ['Suppressed an address', '加入禁发名单'], remove: ['Lifted a suppression', '移出禁发名单'] },
  },
  provider: {
    name: ['Providers', '服务商'],
    link: providerPath,
    actions: {
      put: ['Saved a provider', '保存服务商'],
      delete: ['Deleted a provider', '删除服务商'],
      pause: ['Paused a provider', '暂停服务商'],
      resume: ['Resumed a provider', '恢复服务商'],
      test: ['Tested a provider', '测试服务商'],
    },
  },
  status_webhook: { name: ['Status webhooks', '状态回调'], actions: { put: ['Changed a status webhook', '修改状态回调'] } },
  alert_settings: { name: ['Alerts', '告警'], actions: { put: ['Changed the settings of alerts', '修改告警设置'] } },
  key: {
    name: ['API keys', 'API 密钥'],
    link: forAdmins('/keys'),
    actions: {
      create: ['Created an API key', '创建 API 密钥'],
      change: ['Changed an API key', '修改 API 密钥'],
      rotate: ['Rotated an API key', '轮换 API 密钥'],
      revoke: ['Revoked an API key', '吊销 API 密钥'],
    },
  },
  operator: {
    name: ['Operators', '控制台账号'],
    link: forAdmins('/operators'),
    actions: {
      sign_in: ['Signed in', '登录'],
      sign_out: ['Signed out', '退出登录'],
      change_password: ['Changed their password', '修改自己的密码'],
      create: ['Created an operator', '创建控制台账号'],
      change: ['Changed an operator', '修改控制台账号'],
      reset_password: ['Reset a password', '重置密码'],
      delete: ['Deleted an operator', '删除控制台账号'],
    },
  },
}

/** actionGroups name every action, by area. */
export const actionGroups = Object.entries(areas).map(([area, { name, actions }]) => ({
  area,
  name: texts(...name),
  actions: Object.entries(actions).map(([done, words]) => ({ action: `${area}.${done}`, name: texts(...words) })),
}))

const names = new Map(actionGroups.flatMap((group) => group.actions.map(({ action, name }) => [action, name])))

export const actionName = (action: string): string => names.get(action) ?? action

export function subjectLink({ action, subject }: Schemas['AuditEntry']): RouteLocationRaw | undefined {
  const [area = '', done] = action.split('.')
  return subject && done !== 'delete' ? areas[area]?.link?.(subject) : undefined
}
