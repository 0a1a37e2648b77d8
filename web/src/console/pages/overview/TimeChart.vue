<!-- Some series over the steps of a span: stacked bars, and lines over them. -->
<script setup lang="ts">
import { BarChart, LineChart } from 'echarts/charts'
import { GridComponent, TooltipComponent } from 'echarts/components'
import { use, type EChartsCoreOption } from 'echarts/core'
import { SVGRenderer } from 'echarts/renderers'
import { computed } from 'vue'
import VChart from 'vue-echarts'
import { formatTime } from '../../lib/format'
import { words } from '../../lib/names'
import { dark } from '../../lib/theme'

export interface Series {
  name: string
  kind: 'bar' | 'line'
  colour: 'good' | 'bad' | 'warn' | 'accent' | 'faint'
  values: (number | null)[]
}

const props = defineProps<{
  label: string
  times: string[]
  stepSeconds: number
  series: Series[]
  format: (value: number) => string
  logarithmic?: boolean
}>()

use([BarChart, LineChart, GridComponent, TooltipComponent, SVGRenderer])

// Areas can be brighter than the tones, which must carry text.
const colours = computed(() =>
  dark.value
    ? { good: '#3fb984', bad: '#f2706e', warn: '#e0a840', accent: '#8ea2ff', faint: '#5b6577', text: '#9ca5b5', line: '#292f3b' }
    : { good: '#2fa872', bad: '#e0484a', warn: '#e9a426', accent: '#3453d6', faint: '#b4bcc9', text: '#5d6677', line: '#e9ebf0' },
)

const hour = 3600
const moment = (time: string) => formatTime(time).slice(5, props.stepSeconds < 24 * hour ? 16 : 10)
const tick = (time: string) => (props.stepSeconds <= hour ? moment(time).slice(6) : moment(time).slice(0, 5))
const shown = (value: number | null | undefined) => (typeof value === 'number' ? props.format(value) : '–')

const option = computed<EChartsCoreOption>(() => ({
  animation: false,
  grid: { top: 8, right: 8, bottom: 0, left: 0 },
  tooltip: {
    trigger: 'axis',
    confine: true,
    backgroundColor: 'var(--surface)',
    borderColor: 'var(--line)',
    textStyle: { color: 'var(--text)' },
    axisPointer: { type: 'shadow', label: { formatter: ({ value }: { value: string }) => moment(value) } },
    valueFormatter: shown,
  },
  xAxis: {
    type: 'category',
    data: props.times,
    axisLine: { lineStyle: { color: colours.value.line } },
    axisLabel: {
      color: colours.value.text,
      formatter: tick,
      hideOverlap: true,
      interval: props.stepSeconds === 6 * hour ? 3 : 'auto',
    },
  },
  yAxis: {
    type: props.logarithmic ? 'log' : 'value',
    minInterval: 1,
    splitNumber: 4,
    splitLine: { lineStyle: { color: colours.value.line } },
    axisLabel: { color: colours.value.text, formatter: props.format },
  },
  series: props.series.map(({ name, kind, colour, values }) => ({
    name,
    type: kind,
    data: values,
    color: colours.value[colour],
    emphasis: { disabled: true },
    ...(kind === 'bar'
      ? { stack: 'all', barMaxWidth: 28 }
      : { symbol: 'circle', symbolSize: 4, showAllSymbol: true, lineStyle: { width: 1.5 } }),
  })),
}))
</script>

<template>
  <div class="whole">
    <div class="row legend" aria-hidden="true">
      <span v-for="s in series" :key="s.name"><i :class="s.kind" :style="{ background: colours[s.colour] }" />{{ s.name }}</span>
    </div>
    <div class="chart" role="img" :aria-label="label"><VChart :option="option" autoresize /></div>
    <div class="unseen">
      <table :aria-label="label">
        <tbody>
          <tr>
            <th scope="col">{{ words.time }}</th>
            <th v-for="s in series" :key="s.name" scope="col">{{ s.name }}</th>
          </tr>
          <tr v-for="(time, i) in times" :key="time">
            <th scope="row">{{ moment(time) }}</th>
            <td v-for="s in series" :key="s.name">{{ shown(s.values[i]) }}</td>
          </tr>
        </tbody>
      </table>
    </div>
  </div>
</template>

<style scoped>
.whole {
  position: relative;
}
.legend {
  gap: 4px 16px;
  margin-bottom: 12px;
  color: var(--muted);
  font-size: 12px;
}
i {
  display: inline-block;
  width: 9px;
  height: 9px;
  margin-right: 6px;
  border-radius: 2px;
}
i.line {
  width: 12px;
  height: 2px;
  vertical-align: middle;
}
.chart {
  height: 220px;
}
</style>
