<script setup lang="ts">
import { Search } from '@element-plus/icons-vue'
import { ElButton, ElInput } from 'element-plus'
import { computed, ref, watch } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import DataState from '../../components/DataState.vue'
import EmptyState from '../../components/EmptyState.vue'
import PageHeader from '../../components/PageHeader.vue'
import { queries, useLoaded } from '../../lib/data'
import { useFilters } from '../../lib/filters'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import { findSubjects } from './subjects'
import TheTimeline from './TheTimeline.vue'

const t = texts(
  {
    box: 'Order number, recipient, station, phone, e-mail or notification ID',
    start: 'What became of a message?',
    startHint:
      'Type whatever you have. You get one timeline, from the moment it was accepted to its receipt, and why it failed if it did.',
    none: 'Nothing matches',
    noneHint:
      'Order numbers, IDs, phone numbers and e-mail addresses must be whole; part of a name is enough. If it is right, the application has not sent it, or was refused.',
    matches: 'Matches',
    more: 'There are more; type more of the name.',
    profile: 'Open in the directory',
  },
  {
    box: '业务单号、接收人、服务站、手机号、邮箱或通知 ID',
    start: '消息发得怎么样了？',
    startHint: '输入手头的任意一项，即可看到从受理到回执的完整时间线，以及失败的原因。',
    none: '没有找到匹配项',
    noneHint: '单号、ID、手机号和邮箱需要完整输入，名称可以只输入一部分。如果输入无误，说明业务系统没有发送，或请求被拒绝。',
    matches: '匹配项',
    more: '还有更多匹配项，请输入更完整的名称。',
    profile: '在通讯录中查看',
  },
)

const router = useRouter()
const asked = useFilters<{ q: string; as: string }>('q', 'as')
const q = computed(() => asked.q?.trim() ?? '')
const typed = ref('')
watch(q, () => (typed.value = q.value), { immediate: true })

function search() {
  if (typed.value.trim() === q.value) void queries.invalidateQueries()
  else void router.push({ query: { q: typed.value.trim() || undefined } })
}

const found = useLoaded(
  () => ['subjects', q.value],
  () => findSubjects(q.value),
  { when: () => !!q.value },
)
const subjects = computed(() => found.data?.subjects ?? [])
const subject = computed(() => subjects.value.find(({ key }) => key === asked.as) ?? subjects.value[0])
</script>

<template>
  <div class="stack">
    <PageHeader :title="pageNames.search" />
    <form @submit.prevent="search">
      <ElInput
        v-model="typed"
        size="large"
        :prefix-icon="Search"
        :placeholder="t.box"
        :aria-label="t.box"
        enterkeyhint="search"
      />
      <ElButton type="primary" size="large" native-type="submit">{{ pageNames.search }}</ElButton>
    </form>
    <EmptyState v-if="!q" class="card" :title="t.start" :hint="t.startHint" :icon="Search" />
    <DataState v-else :source="found">
      <template v-if="subject">
        <nav class="row" :aria-label="t.matches">
          <RouterLink
            v-for="{ key, kind, name } in subjects"
            :key
            :to="{ query: { q, as: key } }"
            class="match"
            :aria-current="key === subject.key"
          >
            <span class="muted">{{ kind }}</span> {{ name }}
          </RouterLink>
          <span v-if="found.data?.more" class="muted">{{ t.more }}</span>
          <RouterLink v-if="subject.profile" :to="subject.profile" class="profile">{{ t.profile }}</RouterLink>
        </nav>
        <TheTimeline :filters="subject.filters" />
      </template>
      <EmptyState v-else class="card" :title="t.none" :hint="t.noneHint" :icon="Search" />
    </DataState>
  </div>
</template>

<style scoped>
form {
  display: flex;
  gap: 8px;
  max-width: 720px;
}
.match {
  padding: 4px 12px;
  border: 1px solid var(--edge);
  border-radius: 16px;
  background: var(--surface);
  color: var(--text);
  overflow-wrap: anywhere;
}
.match[aria-current='true'] {
  border-color: var(--accent);
  box-shadow: 0 0 0 1px var(--accent);
  font-weight: 500;
}
.profile {
  margin-left: auto;
}
</style>
