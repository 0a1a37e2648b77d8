import type { Query, Schemas } from '@/api'
import { useFilters } from '../../lib/filters'
import { formatTime } from '../../lib/format'
import { channelNames, stateNames, words } from '../../lib/names'
import { texts } from '../../lib/text'

export type TargetFilter = Schemas['TargetFilter']

export const filterNames: Record<Exclude<keyof TargetFilter, 'exact_cause'>, string> = {
  status: words.status,
  channel: words.channel,
  provider: words.provider,
  recipient: words.recipient,
  station: words.station,
  topic: words.topic,
  ...texts(
    {
      business_key: 'Order number',
      template: 'Template',
      address: 'Direct phone or e-mail',
      reason: 'Error code',
      notification: 'Notification ID',
      open: 'Open failures only',
      from: 'From',
      to: 'Until',
      finished_by: 'Finished by',
    },
    {
      business_key: '业务单号',
      template: '模板',
      address: '直发手机号或邮箱',
      reason: '错误码',
      notification: '通知 ID',
      open: '仅待处理的失败',
      from: '开始',
      to: '结束',
      finished_by: '结束时间不晚于',
    },
  ),
}
type FilterName = keyof typeof filterNames

export const spanNames = texts(
  { '1h': 'Last hour', '24h': 'Last 24 hours', '7d': 'Last 7 days' },
  { '1h': '最近 1 小时', '24h': '最近 24 小时', '7d': '最近 7 天' },
)
const spanHours = { '1h': 1, '24h': 24, '7d': 7 * 24 }

/** Filters are the API's, and a span that ends now, which stays true in a bookmark. */
export type Filters = Omit<Query<'listTargets'>, 'cursor' | 'limit'> & { within?: keyof typeof spanNames }

export const useTargetFilters = (): Filters =>
  useFilters<Filters>(...(Object.keys(filterNames) as FilterName[]), 'exact_cause', 'within')

/** toFilter turns what stands in the URL into the API's filter, as of now. */
export function toFilter({ within, open, exact_cause, ...rest }: Filters): TargetFilter {
  const hours = within && spanHours[within]
  const isSet = (flag?: boolean) => String(flag) === 'true' || undefined
  return {
    ...rest,
    open: isSet(open),
    exact_cause: isSet(exact_cause),
    from: hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : rest.from,
  }
}

/** listLink leads to a page that takes the filter. */
export function listLink(path: '/targets' | '/failures', filter: TargetFilter) {
  const set = Object.entries(filter).filter(([, value]) => value)
  return { path, query: Object.fromEntries(set.map(([name, value]) => [name, String(value)])) }
}

/** describeFilter puts each condition in words. */
export function describeFilter(filter: TargetFilter): string[] {
  const { channel, status, from, to } = filter
  const shown = {
    ...filter,
    channel: channel && channelNames[channel],
    status: status && stateNames[status],
    from: formatTime(from),
    to: formatTime(to),
    finished_by: formatTime(filter.finished_by),
  }
  return (Object.keys(filterNames) as FilterName[])
    .filter((name) => shown[name])
    .map((name) => (name === 'open' ? filterNames.open : filterNames[name] + texts(': ', '：') + String(shown[name])))
}
