<!-- Who had read a notification before it was recalled, and what WeCom took back. -->
<script setup lang="ts">
import { ElButton, ElDialog } from 'element-plus'
import type { Schemas } from '@/api'
import TimeText from '../../components/TimeText.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { formatNumber, plural } from '../../lib/format'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'

const recall = defineModel<Schemas['Recall']>()

const t = texts(
  {
    title: 'Recalled',
    read: (n: number) => (n ? `${plural(n, 'recipient')} had read it:` : 'Nobody had read it in their inbox.'),
    others: (n: number) => `and ${formatNumber(n)} more`,
    wecom: (done: number, failed: number) =>
      `WeCom took back ${formatNumber(done)}, and failed to take back ${formatNumber(failed)}.`,
  },
  {
    title: '已撤回',
    read: (n) => (n ? `撤回前已有 ${formatNumber(n)} 人读过：` : '撤回前没有人读过这条站内信。'),
    others: (n) => `以及另外 ${formatNumber(n)} 人`,
    wecom: (done, failed) => `企业微信已撤回 ${formatNumber(done)} 条，${formatNumber(failed)} 条撤回失败。`,
  },
)

const again = useAction((id: string) => api.POST('/v1/notifications/{id}/recall', { params: { path: { id } } }), {
  then: (answer) => (recall.value = answer),
})
</script>

<template>
  <ElDialog v-if="recall" model-value :title="t.title" width="min(480px, 100% - 24px)" append-to-body @close="recall = undefined">
    <div class="stack">
      <p v-if="recall.providers">{{ t.wecom(recall.providers.recalled, recall.providers.failed) }}</p>
      <p>{{ t.read(recall.read) }}</p>
      <ul v-if="recall.read" tabindex="0">
        <li v-for="reader in recall.readers" :key="reader.target">
          {{ words.recipient }} {{ reader.recipient }} <TimeText class="muted" :time="reader.read_at" />
        </li>
        <li v-if="recall.read > recall.readers.length">{{ t.others(recall.read - recall.readers.length) }}</li>
      </ul>
    </div>
    <template #footer>
      <ElButton v-if="recall.providers?.failed" :loading="again.busy" @click="again.run(recall.id)">{{ words.retry }}</ElButton>
      <ElButton @click="recall = undefined">{{ words.close }}</ElButton>
    </template>
  </ElDialog>
</template>

<style scoped>
ul {
  max-height: 40vh;
  margin: 0;
  padding: 0;
  overflow-y: auto;
  overflow-wrap: anywhere;
}
li {
  display: flex;
  justify-content: space-between;
  gap: 16px;
}
</style>
