<script setup lang="ts">
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import { useList } from '../../lib/data'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { toFilter, useTargetFilters } from './filters'
import TargetFilters from './TargetFilters.vue'
import TargetList from './TargetList.vue'

const t = texts(
  {
    hint: 'One line for each message to each recipient on each channel, and what became of it.',
    empty: { title: 'Nothing has been sent yet', hint: 'Each message appears here as soon as it is accepted.' },
  },
  {
    hint: '每条消息在每个渠道、发给每位接收人的结果。',
    empty: { title: '还没有发送记录', hint: '消息受理后会立即显示在这里。' },
  },
)

const filters = useTargetFilters()
const list = useList(
  () => ['targets', { ...filters }],
  (page) => api.GET('/v1/targets', { params: { query: { ...toFilter(filters), ...page, partial: true } } }),
)
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.targets" :hint="t.hint" />
    <TargetList :list :filters :label="pageNames.targets" :empty="t.empty" export-as="deliveries">
      <template #filters><TargetFilters :model-value="filters" /></template>
    </TargetList>
  </div>
</template>
