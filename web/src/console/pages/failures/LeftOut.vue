<!-- What a replay leaves out, by why. -->
<script setup lang="ts">
import { computed } from 'vue'
import { formatNumber } from '../../lib/format'
import { texts } from '../../lib/text'

const props = defineProps<{ counts: Record<string, number> }>()

const names: Record<string, string> = texts(
  {
    succeeded: 'Succeeded in the meantime',
    in_progress: 'Still on the way',
    already_replayed: 'Replayed already',
    fallback: 'Another channel has made up for it, or still may',
    in_digest: 'Went in a digest, which is replayed instead',
    canceled: 'Canceled',
    recalled: 'The notification was recalled',
    resolved: 'The sender has marked the matter as handled',
    dismissed: 'Dismissed',
    unknown: 'May have been sent already',
    expired: 'Expired',
    opted_out: 'The recipient has opted out',
    suppressed: 'The address is on the suppression list',
    quiet_hours: 'Would expire before quiet hours end',
    already_read: 'Read in the inbox already',
    left_station: 'The recipient has left the station',
    missing_variable: 'The template still lacks a value',
    render_failed: 'The template still cannot be rendered',
    overtaken: 'A later message in its sequence has gone ahead',
    inactive: 'The recipient is still deactivated',
    no_main_account: 'The station still has no main account',
    no_address: 'The recipient still has no address on this channel',
    duplicate: 'The same address has a delivery of its own',
    no_provider: 'No provider can send it',
    erased: 'Its sensitive text has been erased',
    not_found: 'No longer exists',
  },
  {
    succeeded: '期间已发送成功',
    in_progress: '仍在发送中',
    already_replayed: '已经重发过',
    fallback: '已由或将由其他渠道补发',
    in_digest: '已并入合并消息，将改为重发合并消息',
    canceled: '已取消',
    recalled: '通知已撤回',
    resolved: '发送方已标记为已处理',
    dismissed: '已忽略',
    unknown: '可能已经发出',
    expired: '已过期',
    opted_out: '接收人已退订',
    suppressed: '地址在禁发名单中',
    quiet_hours: '会在免打扰结束前过期',
    already_read: '站内信已读',
    left_station: '接收人已不属于该服务站',
    missing_variable: '模板仍缺少变量',
    render_failed: '模板仍无法渲染',
    overtaken: '同一序列中更晚的消息已先发出',
    inactive: '接收人仍处于停用状态',
    no_main_account: '服务站仍没有主账号',
    no_address: '接收人在该渠道仍没有地址',
    duplicate: '同一地址已有另一条发送记录',
    no_provider: '没有可用的服务商',
    erased: '敏感内容已清除',
    not_found: '记录已不存在',
  },
)

const lines = computed(() => Object.entries(props.counts).sort(([, a], [, b]) => b - a))
</script>

<template>
  <ul>
    <li v-for="[why, n] in lines" :key="why">
      <strong>{{ formatNumber(n) }}</strong> {{ names[why] ?? why }}
    </li>
  </ul>
</template>

<style scoped>
ul {
  margin: 0;
  padding: 0;
  list-style: none;
}
strong {
  display: inline-block;
  min-width: 2em;
  font-variant-numeric: tabular-nums;
}
</style>
