<script setup lang="ts">
import { ElTabPane, ElTabs } from 'element-plus'
import { computed } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import PageHeader from '../../../components/PageHeader.vue'
import { texts } from '../../../lib/text'
import { pageNames } from '../../../shell/menu'
import RuleCards from './RuleCards.vue'
import SuppressionList from './SuppressionList.vue'

const t = texts(
  {
    hint: 'Rules keep people from being pestered. They hold for every application, from the moment you save them.',
    sending: 'Sending rules',
    suppressions: 'Suppression list',
  },
  { hint: '规则用来避免打扰用户，对所有应用有效，保存后立即生效。', sending: '发送规则', suppressions: '禁发名单' },
)

const route = useRoute()
const router = useRouter()
// Changing the tab drops the other's filters from the URL.
const tab = computed({
  get: () => (route.query.tab === 'suppressions' ? 'suppressions' : 'sending'),
  set: (tab) => void router.replace({ query: tab === 'sending' ? {} : { tab } }),
})
</script>

<template>
  <PageHeader :title="pageNames.rules" :hint="t.hint" />
  <ElTabs v-model="tab">
    <ElTabPane name="sending" :label="t.sending" class="stack"><RuleCards v-if="tab === 'sending'" /></ElTabPane>
    <ElTabPane name="suppressions" :label="t.suppressions" class="stack">
      <SuppressionList v-if="tab === 'suppressions'" :label="t.suppressions" />
    </ElTabPane>
  </ElTabs>
</template>
