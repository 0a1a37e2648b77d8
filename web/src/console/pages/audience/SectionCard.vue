<!-- A card with a heading, a sentence on what it is about, and a button for those who may change it. -->
<script setup lang="ts">
import { ElButton } from 'element-plus'
import { words } from '../../lib/names'
import { can } from '../../lib/session'

defineProps<{ title: string; hint?: string; onEdit?: () => unknown }>()
</script>

<template>
  <section class="card stack" :aria-label="title">
    <div class="head">
      <div>
        <h2>{{ title }}</h2>
        <p v-if="hint" class="hint">{{ hint }}</p>
      </div>
      <ElButton v-if="onEdit && can('operator')" @click="onEdit()">{{ words.edit }}</ElButton>
    </div>
    <slot />
  </section>
</template>

<style scoped>
.head {
  display: flex;
  align-items: flex-start;
  justify-content: space-between;
  gap: 16px;
}
.hint {
  max-width: 64em;
}
</style>
