<script setup lang="ts">
import { RouterLink, useRoute } from 'vue-router'
import { about, can } from '../lib/session'
import { texts } from '../lib/text'
import { menu } from './menu'
import TheBrand from './TheBrand.vue'

const route = useRoute()
const isCurrent = (path: string) => route.path === path || route.path.startsWith(path + '/')
</script>

<template>
  <nav :aria-label="texts('Pages', '页面导航')">
    <TheBrand class="brand" />
    <div v-for="group in menu" :key="group.label" role="group" :aria-label="group.label">
      <div class="group" aria-hidden="true">{{ group.label }}</div>
      <RouterLink
        v-for="entry in group.entries.filter((e) => can(e.role))"
        :key="entry.path"
        :to="entry.path"
        :class="{ current: isCurrent(entry.path) }"
      >
        <component :is="entry.icon" aria-hidden="true" />{{ entry.label }}
      </RouterLink>
    </div>
    <small class="muted">{{ about?.version }}</small>
  </nav>
</template>

<style scoped>
nav {
  display: flex;
  flex-direction: column;
  gap: 12px;
  min-height: 100%;
  padding: 14px 12px;
}
.brand,
.group,
small {
  padding: 0 10px;
}
.group {
  margin-bottom: 2px;
  color: var(--muted);
  font-size: 12px;
  font-weight: 600;
}
a {
  display: flex;
  align-items: center;
  gap: 10px;
  padding: 5px 10px;
  border-radius: 6px;
  color: var(--text);
}
a:hover {
  background: var(--sunken);
  text-decoration: none;
}
a.current {
  background: color-mix(in srgb, var(--accent) 10%, var(--surface));
  color: var(--accent);
  font-weight: 600;
}
svg {
  width: 16px;
}
small {
  margin-top: auto;
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
@media (pointer: coarse) {
  a {
    padding-block: 10px;
  }
}
</style>
