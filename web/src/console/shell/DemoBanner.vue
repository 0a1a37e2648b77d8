<script setup lang="ts">
import { RouterLink } from 'vue-router'
import type { Schemas } from '@/api'
import { session } from '../lib/api'
import { showError } from '../lib/data'
import { roleNames } from '../lib/names'
import { roles, tryRole } from '../lib/session'
import { texts } from '../lib/text'

defineProps<{ demo: Schemas['Demo'] }>()

const t = texts(
  {
    demo: 'Demo',
    what: 'Sample data, simulated providers.',
    order: 'Why did PO-7’s SMS fail?',
    inbox: (name: string) => `Inbox: ${name}`,
    role: 'View as',
  },
  {
    demo: '演示',
    what: '示例数据，模拟服务商，不会真正发送。',
    order: 'PO-7 的短信为什么失败？',
    inbox: (name) => `收件箱：${name}`,
    role: '切换角色',
  },
)
</script>

<template>
  <aside class="row banner" :aria-label="t.demo">
    <span
      ><strong>{{ t.demo }}</strong> {{ t.what }}</span
    >
    <RouterLink to="/search?q=PO-7">{{ t.order }}</RouterLink>
    <a v-for="inbox in demo.inboxes" :key="inbox.name" :href="`inbox#token=${inbox.token}`" target="_blank">{{
      t.inbox(inbox.name)
    }}</a>
    <span class="roles" role="group" :aria-label="t.role">
      {{ t.role }}
      <button
        v-for="role in roles"
        :key="role"
        type="button"
        :aria-pressed="session?.role === role"
        @click="tryRole(role).catch(showError)"
      >
        {{ roleNames[role] }}
      </button>
    </span>
  </aside>
</template>

<style scoped>
.banner {
  gap: 2px 16px;
  padding: 6px 24px;
  border-bottom: 1px solid var(--line);
  background: color-mix(in srgb, var(--warn) 9%, var(--surface));
  font-size: 13px;
}
strong {
  margin-right: 6px;
  color: var(--warn);
}
.roles {
  margin-left: auto;
}
button {
  padding: 2px 6px;
  border: 0;
  background: none;
  color: var(--accent);
  font: inherit;
  cursor: pointer;
}
button[aria-pressed='true'] {
  color: var(--text);
  font-weight: 600;
}
@media (max-width: 720px) {
  .banner {
    padding-inline: 16px;
  }
  .roles {
    margin: 0;
  }
}
</style>
