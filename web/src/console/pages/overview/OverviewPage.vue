<script setup lang="ts">
import PageHeader from '../../components/PageHeader.vue'
import { pageNames } from '../../shell/menu'
</script>

<template>
  <PageHeader :title="pageNames.overview" />
</template>
