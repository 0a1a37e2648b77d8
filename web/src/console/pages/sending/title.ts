import type { Schemas } from '@/api'
import { formatNumber, plural } from '../../lib/format'
import { texts } from '../../lib/text'

const t = texts(
  {
    sensitive: 'Sensitive content',
    digest: (n: number) => `Digest of ${plural(n, 'notification')}`,
    template: (key: string) => `Template ${key}`,
    event: 'Status event',
    untitled: 'No title',
  },
  {
    sensitive: '敏感内容',
    digest: (n) => `${formatNumber(n)} 条通知的合并消息`,
    template: (key) => `模板 ${key}`,
    event: '状态回调事件',
    untitled: '无标题',
  },
)

/** titleOf also names a notification whose title is secret, or differs for each recipient. */
export function titleOf({ title, sensitive, events, template, application }: Schemas['Notification']): string {
  if (title) return title
  if (sensitive) return t.sensitive
  if (events) return t.digest(events)
  if (template) return t.template(template)
  return application === 'notifyhub-status' ? t.event : t.untitled
}
