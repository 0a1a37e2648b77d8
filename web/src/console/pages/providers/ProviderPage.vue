<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed, ref } from 'vue'
import { RouterLink, useRouter } from 'vue-router'
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import TimeText from '../../components/TimeText.vue'
import { api } from '../../lib/api'
import { useAction, useData } from '../../lib/data'
import { channelNames, words } from '../../lib/names'
import { providerPath } from '../../lib/paths'
import { can } from '../../lib/session'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import HealthTag from './HealthTag.vue'
import PauseNote from './PauseNote.vue'
import ProviderActions from './ProviderActions.vue'
import ProviderDialog from './ProviderDialog.vue'
import { at, groupOf, limitNames, typeName, useProviders } from './providers'
import ReceiptCard from './ReceiptCard.vue'
import SettingFacts from './SettingFacts.vue'

const props = defineProps<{ name: string }>()

const t = texts(
  {
    settings: 'Settings',
    changed: 'Last changed',
    limits: 'Limits and retries',
    once: 'One attempt only',
    failover: 'Failover',
    order: (group: string) => `The group ${group}, in the order of use. A delivery moves on only if it surely was not sent.`,
    alone: 'No other provider stands in for this one. To change that, give it and another of its channel the same group.',
    failures: 'Its failures',
    deliveries: 'Its deliveries',
    audit: 'Its changes',
    question: `Delete ${props.name}, with its secrets? Its waiting deliveries go to the rest of its group, or fail.`,
  },
  {
    settings: '配置',
    changed: '最近修改',
    limits: '限流与重试',
    once: '不重试',
    failover: '故障切换',
    order: (group) => `${group} 组的使用顺序如下。仅在确认未发出时，消息才会改由下一个服务商发送。`,
    alone: '该服务商没有备用。如需备用，请把它与同渠道的另一个服务商设为同一组。',
    failures: '失败记录',
    deliveries: '发送记录',
    audit: '变更记录',
    question: `删除 ${props.name} 及其密钥？等待中的消息将改由同组其他服务商发送，没有则失败。`,
  },
)

const source = useData(
  () => ['provider', props.name],
  () => api.GET('/v1/providers/{name}', at(props.name)),
  { every: () => 3000 },
)
const provider = computed(() => source.data)
const all = useProviders()
const group = computed(() => (provider.value ? groupOf(provider.value, all.data?.items) : []))

const router = useRouter()
const editing = ref(false)
const remove = useAction(() => api.DELETE('/v1/providers/{name}', at(props.name)), {
  confirm: () => ({ question: t.question, button: words.delete }),
  done: words.deleted,
  then: () => router.replace('/providers'),
})
</script>

<template>
  <div class="stack">
    <PageHeader :title="name" :back="{ to: '/providers', label: pageNames.providers }">
      <template #beside><HealthTag v-if="provider" :provider="provider" /></template>
      <ProviderActions v-if="provider && can('operator')" :provider="provider" />
      <template v-if="provider && can('admin')">
        <ElButton type="danger" plain @click="remove.run()">{{ words.delete }}</ElButton>
        <ElButton type="primary" @click="editing = true">{{ words.edit }}</ElButton>
      </template>
    </PageHeader>
    <div class="row links">
      <RouterLink :to="{ path: '/failures', query: { provider: name } }">{{ t.failures }}</RouterLink>
      <RouterLink :to="{ path: '/targets', query: { provider: name } }">{{ t.deliveries }}</RouterLink>
      <RouterLink :to="{ path: '/audit', query: { action: 'provider', subject: name } }">{{ t.audit }}</RouterLink>
    </div>
    <DataState :source="source">
      <template v-if="provider">
        <PauseNote :provider="provider" />
        <div class="halves">
          <div class="stack">
            <section class="card stack">
              <h2>{{ t.settings }}</h2>
              <dl class="facts">
                <dt>{{ limitNames.type }}</dt>
                <dd>{{ typeName(provider.type) }}</dd>
                <template v-if="provider.channel && !provider.settings?.channel">
                  <dt>{{ words.channel }}</dt>
                  <dd>{{ channelNames[provider.channel] }}</dd>
                </template>
                <SettingFacts :provider="provider" />
                <template v-if="provider.status_of">
                  <dt>{{ limitNames.statusOf }}</dt>
                  <dd>{{ provider.status_of }}</dd>
                </template>
                <dt>{{ t.changed }}</dt>
                <dd><TimeText :time="provider.updated_at" /></dd>
              </dl>
            </section>
            <ReceiptCard v-if="provider.receipts" :provider="provider" />
          </div>
          <div class="stack">
            <section class="card stack">
              <h2>{{ t.failover }}</h2>
              <p class="muted">{{ group.length > 1 ? t.order(provider.group ?? '') : t.alone }}</p>
              <ol v-if="group.length > 1">
                <li v-for="member in group" :key="member.name">
                  <span class="row">
                    <strong v-if="member.name === name">{{ name }}</strong>
                    <RouterLink v-else :to="providerPath(member.name)">{{ member.name }}</RouterLink>
                    <HealthTag :provider="member" />
                  </span>
                </li>
              </ol>
            </section>
            <section class="card stack">
              <h2>{{ t.limits }}</h2>
              <dl class="facts">
                <dt>{{ limitNames.concurrency }}</dt>
                <dd>{{ provider.concurrency }}</dd>
                <dt>{{ limitNames.rate }}</dt>
                <dd>{{ provider.rate_per_second ?? limitNames.unlimited }}</dd>
                <dt>{{ limitNames.timeout }}</dt>
                <dd>{{ provider.timeout }}</dd>
                <dt>{{ limitNames.retry }}</dt>
                <dd>{{ provider.retry?.join(' → ') || t.once }}</dd>
              </dl>
            </section>
          </div>
        </div>
        <ProviderDialog v-if="editing" :existing="provider" @saved="editing = false" @close="editing = false" />
      </template>
    </DataState>
  </div>
</template>

<style scoped>
.links {
  gap: 4px 20px;
}
.facts {
  grid-template-columns: fit-content(45%) minmax(0, 1fr);
}
ol {
  display: grid;
  gap: 8px;
  margin: 0;
  padding-left: 20px;
  overflow-wrap: anywhere;
}
</style>
