import type { Schemas } from '@/api'

type Mute = Schemas['Mute']

/** personalChannels are those that a mute without a channel covers. */
export const personalChannels = ['inbox', 'jpush', 'sms', 'email', 'wechat', 'im'] as const
export type Channel = (typeof personalChannels)[number]

/** isMuted says whether a channel is muted for a topic or, without one, for everything. */
export const isMuted = (mutes: Mute[], channel: Channel, topic?: string): boolean =>
  mutes.some((mute) => (!mute.channel || mute.channel === channel) && (!mute.topic || mute.topic === topic))

/** withMuted mutes or unmutes some channels for a topic or, without one, for everything. All else keeps its effect. */
export function withMuted(mutes: Mute[], channels: readonly Channel[], topic: string | undefined, muted: boolean): Mute[] {
  const isOwn = (mute: Mute) => mute.topic === topic && (!mute.channel || personalChannels.some((name) => name === mute.channel))
  const own = mutes.filter(isOwn)
  const off = personalChannels.filter((channel) => (channels.includes(channel) ? muted : isMuted(own, channel, topic)))
  const entries = off.length === personalChannels.length ? [{ topic }] : off.map((channel) => ({ channel, topic }))
  return [...mutes.filter((mute) => !isOwn(mute)), ...entries]
}
