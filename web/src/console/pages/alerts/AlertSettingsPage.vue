<script setup lang="ts">
import DataState from '../../components/DataState.vue'
import PageHeader from '../../components/PageHeader.vue'
import { api } from '../../lib/api'
import { useData } from '../../lib/data'
import { texts } from '../../lib/text'
import { pageNames } from '../../shell/menu'
import SettingsForm from './SettingsForm.vue'

const settings = useData(
  () => ['alert-settings'],
  () => api.GET('/v1/alerts/settings'),
)
</script>

<template>
  <div class="stack">
    <PageHeader :title="texts('Alert settings', '告警设置')" :back="{ to: '/alerts', label: pageNames.alerts }" />
    <DataState :source="settings">
      <SettingsForm v-if="settings.data" :key="JSON.stringify(settings.data)" :stored="settings.data" />
    </DataState>
  </div>
</template>
