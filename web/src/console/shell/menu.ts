import {
  Bell,
  Calendar,
  CircleClose,
  Connection,
  DataLine,
  Document,
  EditPen,
  Key,
  Tickets,
  Lock,
  Memo,
  OfficeBuilding,
  Operation,
  PriceTag,
  Position,
  RefreshRight,
  Search,
  User,
} from '@element-plus/icons-vue'
import type { Component } from 'vue'
import type { Role } from '../lib/session'
import { texts } from '../lib/text'

export const pageNames = texts(
  {
    overview: 'Overview',
    failures: 'Failures',
    replays: 'Replays',
    search: 'Search',
    targets: 'Deliveries',
    alerts: 'Alerts',
    compose: 'Compose',
    notifications: 'Notifications',
    schedules: 'Schedules',
    templates: 'Templates',
    recipients: 'Recipients',
    stations: 'Stations',
    topics: 'Topics',
    rules: 'Rules',
    providers: 'Providers',
    keys: 'API keys',
    operators: 'Operators',
    audit: 'Audit log',
  },
  {
    overview: '概览',
    failures: '失败处理',
    replays: '重发任务',
    search: '查询',
    targets: '发送记录',
    alerts: '告警',
    compose: '新建通知',
    notifications: '通知',
    schedules: '定时任务',
    templates: '模板',
    recipients: '接收人',
    stations: '服务站',
    topics: '主题',
    rules: '规则',
    providers: '服务商',
    keys: 'API 密钥',
    operators: '控制台账号',
    audit: '审计日志',
  },
)

function entry(name: keyof typeof pageNames, icon: Component, role: Role = 'viewer') {
  return { path: name === 'overview' ? '/' : `/${name}`, label: pageNames[name], icon, role }
}

export const menu = [
  {
    label: texts('Watch', '监控'),
    entries: [
      entry('overview', DataLine),
      entry('failures', CircleClose),
      entry('replays', RefreshRight),
      entry('search', Search),
      entry('targets', Tickets),
      entry('alerts', Bell),
    ],
  },
  {
    label: texts('Send', '发送'),
    entries: [
      entry('compose', EditPen, 'operator'),
      entry('notifications', Position),
      entry('schedules', Calendar),
      entry('templates', Document),
    ],
  },
  {
    label: texts('Audience', '受众'),
    entries: [entry('recipients', User), entry('stations', OfficeBuilding), entry('topics', PriceTag), entry('rules', Operation)],
  },
  {
    label: texts('Setup', '设置'),
    entries: [
      entry('providers', Connection),
      entry('keys', Key, 'admin'),
      entry('operators', Lock, 'admin'),
      entry('audit', Memo),
    ],
  },
]
