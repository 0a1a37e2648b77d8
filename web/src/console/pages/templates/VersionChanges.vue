<!-- What one version changed in the one before it. -->
<script setup lang="ts">
import { computed } from 'vue'
import DataState from '../../components/DataState.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { texts } from '../../lib/text'
import { changesBetween } from './definition'

const props = defineProps<{ templateKey: string; version: number }>()

const t = texts(
  { before: 'Before:', after: 'After:', same: 'The same as the version before.', empty: '(empty)' },
  { before: '修改前：', after: '修改后：', same: '与上一版本相同。', empty: '（空）' },
)

const useVersion = (version: number) =>
  useData(
    () => ['template-version', props.templateKey, version],
    () => api.GET('/v1/templates/{key}/versions/{version}', { params: { path: { key: props.templateKey, version } } }),
    { when: () => version > 0 },
  )
const newer = useVersion(props.version)
const older = useVersion(props.version - 1)
const changes = computed(() => (newer.data ? changesBetween(older.data, newer.data) : []))
</script>

<template>
  <DataState :source="newer.ready && version > 1 ? older : newer">
    <div class="stack changes">
      <div v-for="{ field, before, after } in changes" :key="field">
        <h3>{{ field }}</h3>
        <del v-if="before !== undefined" class="note bad mono"
          ><span class="unseen">{{ t.before }}</span
          >{{ before || t.empty }}</del
        >
        <ins v-if="after !== undefined" class="note good mono"
          ><span class="unseen">{{ t.after }}</span
          >{{ after || t.empty }}</ins
        >
      </div>
      <p v-if="!changes.length" class="muted">{{ t.same }}</p>
    </div>
  </DataState>
</template>

<style scoped>
.changes {
  gap: 10px;
  margin-top: 10px;
}
.note {
  position: relative;
  display: block;
  margin-top: 4px;
  padding: 5px 10px 5px 26px;
  text-decoration: none;
  white-space: pre-wrap;
}
.note::before {
  position: absolute;
  left: 10px;
  color: var(--tone);
}
del::before {
  content: '−';
}
ins::before {
  content: '+';
}
</style>
