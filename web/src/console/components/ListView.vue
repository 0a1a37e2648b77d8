<!-- A list in a card: its filters, its states, its pages and its export. On a phone each row becomes a block. -->
<script setup lang="ts" generic="T">
import { Search } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import type { Column } from '../lib/columns'
import type { List } from '../lib/data'
import { formatNumber } from '../lib/format'
import { texts } from '../lib/text'
import DataState from './DataState.vue'
import EmptyState from './EmptyState.vue'
import ExportButton from './ExportButton.vue'
import TimeText from './TimeText.vue'

const props = defineProps<{
  list: List<T>
  columns: Column<T>[]
  rowKey: (row: T) => string
  label: string
  /** What to say if there is nothing, and no filter is set. */
  empty: { title: string; hint?: string }
  /** The filters' values, to tell an empty list from no match, and to clear them. */
  filters?: object
  /** The start of the exported file's name. Without it there is no export. */
  exportAs?: string
}>()

defineSlots<
  { filters?: () => unknown; tools?: () => unknown; empty?: () => unknown } & Record<
    `cell-${string}`,
    (cell: { row: T }) => unknown
  > &
    Record<`head-${string}`, () => unknown>
>()

const t = texts(
  { searching: 'Looking further back…', more: 'Load more', noMatch: 'Nothing matches these filters', clear: 'Clear filters' },
  { searching: '正在查找更早的记录…', more: '加载更多', noMatch: '没有符合筛选条件的记录', clear: '清除筛选' },
)

const shown = computed(() => props.columns.filter((column) => !column.exportOnly))
const filtered = computed(() => Object.values(props.filters ?? {}).some(Boolean))

function clear() {
  for (const name of Object.keys(props.filters ?? {})) Object.assign(props.filters ?? {}, { [name]: undefined })
}

function text(column: Column<T>, row: T): string {
  const value = column.value?.(row)
  return typeof value === 'number' ? formatNumber(value) : value || '–'
}
</script>

<template>
  <section class="card flush" :aria-label="label">
    <div v-if="$slots.filters || $slots.tools || exportAs" class="bar">
      <div class="row filters"><slot name="filters" /></div>
      <div class="row">
        <slot name="tools" />
        <ExportButton v-if="exportAs" :list="list" :columns="columns" :name="exportAs" />
      </div>
    </div>
    <DataState :source="list">
      <div v-if="list.items.length" class="scroll" tabindex="0">
        <table>
          <thead>
            <tr>
              <th v-for="column in shown" :key="column.key" scope="col" :class="column.kind">
                <slot :name="`head-${column.key}`">
                  <span :class="{ unseen: column.kind === 'actions' }">{{ column.label }}</span>
                </slot>
              </th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="row in list.items" :key="rowKey(row)">
              <td v-for="column in shown" :key="column.key" :class="column.kind" :data-label="column.label">
                <div>
                  <slot :name="`cell-${column.key}`" :row="row">
                    <TimeText v-if="column.time" :time="column.time(row)" />
                    <template v-else>{{ text(column, row) }}</template>
                  </slot>
                </div>
              </td>
            </tr>
          </tbody>
        </table>
      </div>
      <EmptyState v-else-if="list.hasMore" :title="t.searching" :icon="Search" role="status" />
      <EmptyState v-else-if="filtered" :title="t.noMatch">
        <ElButton @click="clear">{{ t.clear }}</ElButton>
      </EmptyState>
      <EmptyState v-else v-bind="empty"><slot name="empty" /></EmptyState>
      <div v-if="list.hasMore" class="more">
        <ElButton :loading="list.loadingMore" @click="list.loadMore()">{{ t.more }}</ElButton>
      </div>
    </DataState>
  </section>
</template>

<style scoped>
.bar {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-start;
  justify-content: space-between;
  gap: 8px;
  padding: 12px 16px;
  border-bottom: 1px solid var(--line);
}
.filters {
  flex: 1 1 16em;
}
.scroll {
  position: relative;
  overflow-x: auto;
  outline-offset: -2px;
}
table {
  width: 100%;
  border-collapse: collapse;
}
th {
  padding: 9px 16px;
  background: var(--sunken);
  color: var(--muted);
  font-size: 12px;
  font-weight: 600;
  text-align: left;
  white-space: nowrap;
}
td {
  padding: 10px 16px;
  border-top: 1px solid var(--line);
}
td > div {
  width: max-content;
  max-width: 22em;
  overflow-wrap: anywhere;
}
td.wide > div {
  width: auto;
  min-width: 12em;
  max-width: none;
}
tbody tr:hover {
  background: color-mix(in srgb, var(--sunken) 60%, transparent);
}
td.id {
  font-family: var(--mono);
  font-size: 13px;
}
.number,
.actions {
  text-align: right;
  font-variant-numeric: tabular-nums;
}
:is(.number, .actions) > div {
  margin-left: auto;
  max-width: none;
}
.more {
  padding: 12px;
  border-top: 1px solid var(--line);
  text-align: center;
}

@media (max-width: 720px) {
  thead {
    display: none;
  }
  table,
  tbody,
  tr {
    display: block;
  }
  tr {
    padding: 10px 0;
  }
  tr + tr {
    border-top: 1px solid var(--line);
  }
  td,
  td:is(.number, .actions) {
    display: grid;
    grid-template-columns: 6.5rem minmax(0, 1fr);
    gap: 8px;
    padding: 3px 16px;
    border: 0;
    text-align: left;
  }
  td::before {
    content: attr(data-label);
    color: var(--muted);
    font: 13px/1.6 var(--font);
  }
  td > div,
  td:is(.wide, .number, .actions) > div {
    width: auto;
    min-width: 0;
    margin: 0;
  }
}
</style>
