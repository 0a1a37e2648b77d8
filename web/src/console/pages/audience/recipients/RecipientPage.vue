<script setup lang="ts">
import { Clock, Position } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { ref } from 'vue'
import { RouterLink } from 'vue-router'
import DataState from '../../../components/DataState.vue'
import PageHeader from '../../../components/PageHeader.vue'
import ToneTag from '../../../components/ToneTag.vue'
import { useData } from '../../../lib/data'
import { can } from '../../../lib/session'
import { texts } from '../../../lib/text'
import { pageNames } from '../../../shell/menu'
import { readIfAny, recipientEntry } from '../entries'
import { terms } from '../names'
import SectionCard from '../SectionCard.vue'
import PreferencesCard from './PreferencesCard.vue'
import ProfileFacts from './ProfileFacts.vue'
import RecipientDialog from './RecipientDialog.vue'
import UpkeepCard from './UpkeepCard.vue'

const props = defineProps<{ id: string }>()

const t = texts(
  {
    history: 'History',
    profile: 'Profile',
    inactive: 'While deactivated, this recipient gets nothing and cannot open the inbox.',
    unseen:
      'The directory has no profile for this ID. It counts as an active customer of no station: it gets inbox messages, and has preferences and a history.',
    add: 'Create a profile',
  },
  {
    history: '通知记录',
    profile: '资料',
    inactive: '停用期间，该接收人收不到任何通知，也无法打开收件箱。',
    unseen: '该 ID 尚未建档，按不属于任何服务站的正常客户处理：可以收到站内信，也有偏好设置和通知记录。',
    add: '建档',
  },
)

const editing = ref(false)
const profile = useData(
  () => ['recipient-profile', props.id],
  () => readIfAny(recipientEntry(props.id)),
)
</script>

<template>
  <PageHeader
    :title="profile.data?.name || String(profile.data?.id ?? id)"
    :back="{ to: '/recipients', label: pageNames.recipients }"
  >
    <template #beside>
      <ToneTag v-if="profile.data?.active === false" tone="warn">{{ terms.inactive }}</ToneTag>
    </template>
    <ElButton :tag="RouterLink" :to="{ path: '/search', query: { q: id } }" :icon="Clock">{{ t.history }}</ElButton>
    <ElButton
      v-if="can('operator') && profile.data?.active !== false"
      :tag="RouterLink"
      :to="{ path: '/compose', query: { recipient: id } }"
      :icon="Position"
      type="primary"
      >{{ terms.send }}</ElButton
    >
  </PageHeader>
  <DataState :source="profile">
    <p v-if="profile.data?.active === false" class="note warn">{{ t.inactive }}</p>
    <div class="halves">
      <SectionCard v-if="profile.data" :title="t.profile" @edit="editing = true">
        <ProfileFacts :recipient="profile.data" />
      </SectionCard>
      <SectionCard v-else :title="t.profile">
        <p class="muted">{{ t.unseen }}</p>
        <div v-if="can('operator')">
          <ElButton @click="editing = true">{{ t.add }}</ElButton>
        </div>
      </SectionCard>
      <div class="stack">
        <PreferencesCard :id="id" />
        <UpkeepCard v-if="can('operator')" :id="id" :profile="profile.data ?? undefined" />
      </div>
    </div>
  </DataState>
  <RecipientDialog v-if="editing" :start="profile.data ?? { id }" :exists="!!profile.data" @close="editing = false" />
</template>
