import type { Schemas } from '@/api'
import type { Tone } from '../../lib/names'
import { texts } from '../../lib/text'
import { describeFilter } from '../targets/filters'

export type Replay = Schemas['Replay']

export const replayWords = texts(
  {
    by: 'By',
    what: 'Selection',
    picked: 'Chosen deliveries',
    leftOut: 'Left out',
    unknown: 'Include those whose result is unknown',
    expired: 'Include expired ones',
    sample: 'Try a sample first',
    example: 'For example: the provider is working again',
  },
  {
    by: '操作人',
    what: '范围',
    picked: '指定的发送记录',
    leftOut: '未重发',
    unknown: '包含结果未知的记录',
    expired: '包含已过期的记录',
    sample: '先试发几条',
    example: '例如：服务商已恢复',
  },
)

export const replayStatusNames = texts<Record<Replay['status'], string>>(
  { planned: 'Preview', running: 'Running', sampled: 'Sample sent', done: 'Replayed', stopping: 'Stopping', stopped: 'Stopped' },
  { planned: '待确认', running: '进行中', sampled: '已试发', done: '已重发', stopping: '停止中', stopped: '已停止' },
)

// Done says that all were handed on, not that they went through, so it is not green.
export const replayTones: Record<Replay['status'], Tone> = {
  planned: 'quiet',
  running: 'busy',
  sampled: 'warn',
  done: 'busy',
  stopping: 'warn',
  stopped: 'quiet',
}

export const leftOutOf = (replay: Replay): number => Object.values(replay.left_out).reduce((sum, n) => sum + n, 0)

export const isWorking = (replay: Replay): boolean => replay.status === 'running' || replay.status === 'stopping'

export const describeSelection = ({ filter }: Replay): string =>
  filter
    ? describeFilter({ ...filter, open: false }).join(' · ') || texts('All open failures', '全部待处理的失败')
    : replayWords.picked
