<script setup lang="ts">
import { ArrowLeft } from '@element-plus/icons-vue'
import { watchEffect } from 'vue'
import { RouterLink, type RouteLocationRaw } from 'vue-router'

const props = defineProps<{ title: string; hint?: string; back?: { to: RouteLocationRaw; label: string } }>()
watchEffect(() => (document.title = `${props.title} · notifyhub`))
</script>

<template>
  <div class="head">
    <div class="words">
      <RouterLink v-if="back" :to="back.to" class="back"><ArrowLeft aria-hidden="true" />{{ back.label }}</RouterLink>
      <div class="row">
        <h1>{{ title }}</h1>
        <slot name="beside" />
      </div>
      <p v-if="hint" class="muted">{{ hint }}</p>
    </div>
    <div class="row"><slot /></div>
  </div>
</template>

<style scoped>
.head {
  display: flex;
  flex-wrap: wrap;
  align-items: flex-end;
  justify-content: space-between;
  gap: 12px 24px;
}
.words {
  display: grid;
  flex: 1 1 20em;
  gap: 4px;
  min-width: 0;
  justify-items: start;
}
.back {
  display: inline-flex;
  align-items: center;
  gap: 4px;
  font-size: 13px;
}
.back svg {
  width: 12px;
}
</style>
