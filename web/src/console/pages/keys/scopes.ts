import { texts } from '../../lib/text'

/** scopes are what a key may be allowed, each with its name and what it covers. */
export const scopes = texts<Record<string, { name: string; covers: string }>>(
  {
    send: { name: 'Send', covers: 'Send and schedule notifications; follow, cancel and recall its own.' },
    inbox_tokens: { name: 'Open inboxes', covers: 'Make the tokens with which a page shows any recipient’s inbox.' },
    directory: { name: 'Directory', covers: 'Read and change recipients, their preferences, and stations.' },
    templates: { name: 'Templates', covers: 'Change the templates, which every application shares.' },
    rules: { name: 'Rules', covers: 'Change topics, caps and the suppression list.' },
    ops: { name: 'Monitor', covers: 'Read every application’s notifications, and providers, alerts and the audit log.' },
    replay: { name: 'Replay', covers: 'Replay and dismiss its own failures; with Monitor, every application’s.' },
    admin: { name: 'Administer', covers: 'All of the above, and manage keys, providers, operators and alerts.' },
  },
  {
    send: { name: '发送', covers: '发送通知、创建定时任务；查询、取消、撤回本应用的通知。' },
    inbox_tokens: { name: '签发站内信令牌', covers: '为任意接收人签发令牌，供页面展示其站内信。' },
    directory: { name: '通讯录', covers: '读写接收人及其偏好、服务站。' },
    templates: { name: '模板', covers: '修改所有应用共用的模板。' },
    rules: { name: '规则', covers: '修改主题、频次上限和禁发名单。' },
    ops: { name: '监控', covers: '查看所有应用的通知，以及服务商、告警和审计日志。' },
    replay: { name: '重发', covers: '重发或忽略本应用的失败记录；同时拥有“监控”时可处理所有应用。' },
    admin: { name: '管理', covers: '包含以上全部，并可管理密钥、服务商、控制台账号和告警。' },
  },
)

/** queueScope starts a scope that allows a routing key. */
export const queueScope = 'mq:'

export const scopeName = (scope: string): string => scopes[scope]?.name ?? scope
