<script setup lang="ts">
import { Compass, Lock } from '@element-plus/icons-vue'
import { RouterLink } from 'vue-router'
import EmptyState from '../components/EmptyState.vue'
import { texts } from '../lib/text'

defineProps<{ forbidden?: boolean }>()

const t = texts(
  { missing: 'There is no such page', forbidden: 'Your role does not allow this page', home: 'Go to the overview' },
  { missing: '页面不存在', forbidden: '你的角色无权访问此页面', home: '返回概览' },
)
</script>

<template>
  <EmptyState class="card" :title="forbidden ? t.forbidden : t.missing" :icon="forbidden ? Lock : Compass">
    <RouterLink to="/">{{ t.home }}</RouterLink>
  </EmptyState>
</template>
