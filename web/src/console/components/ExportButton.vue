<!-- Saves a whole list as CSV, not only the pages on screen. -->
<script setup lang="ts" generic="T">
import { Download } from '@element-plus/icons-vue'
import { ElButton, ElMessage } from 'element-plus'
import { onUnmounted, ref, watch } from 'vue'
import { useRoute } from 'vue-router'
import { result } from '../lib/api'
import type { Column } from '../lib/columns'
import type { Cell } from '../lib/csv'
import { showError, type Page, type PageCall } from '../lib/data'
import { formatNumber, formatTime } from '../lib/format'
import { texts } from '../lib/text'

const props = defineProps<{ list: { items: unknown[]; call: PageCall<T> }; columns: Column<T>[]; name: string }>()

const maxRows = 100_000
const t = texts(
  {
    export: 'Export CSV',
    stop: (n: number) => `Stop (${formatNumber(n)} rows)`,
    tooMany: `An export holds up to ${formatNumber(maxRows)} rows. Narrow the filter.`,
  },
  {
    export: '导出 CSV',
    stop: (n) => `停止（已读取 ${formatNumber(n)} 行）`,
    tooMany: `一次最多导出 ${formatNumber(maxRows)} 行，请缩小筛选范围。`,
  },
)

const running = ref<{ rows: number }>()
const stop = () => (running.value = undefined)
const route = useRoute()
watch(() => route.fullPath, stop) // the next page would be of another filter
onUnmounted(stop)

async function save() {
  running.value = { rows: 0 }
  const run = running.value
  const columns = props.columns.filter((column) => column.value ?? column.time)
  const rows: Cell[][] = [columns.map((column) => column.label)]
  try {
    for (let cursor: string | undefined = ''; cursor !== undefined;) {
      const page: Page<T> = await result(props.list.call({ cursor: cursor || undefined, limit: 200 }))
      if (running.value !== run) return
      rows.push(
        ...page.items.map((row) => columns.map((c) => (c.time ? { time: formatTime(c.time(row)) } : (c.value?.(row) ?? '')))),
      )
      run.rows += page.items.length
      if (run.rows > maxRows) return void ElMessage.warning({ message: t.tooMany, duration: 8000 })
      cursor = page.next_cursor || undefined
    }
    const { download, toCSV } = await import('../lib/csv')
    download(`${props.name}-${formatTime(new Date().toISOString()).replace(/\D/g, '')}.csv`, toCSV(rows))
  } catch (error) {
    showError(error)
  } finally {
    if (running.value === run) stop()
  }
}
</script>

<template>
  <ElButton :icon="Download" :disabled="!running && list.items.length === 0" @click="running ? stop() : save()">
    {{ running ? t.stop(running.rows) : t.export }}
  </ElButton>
</template>
