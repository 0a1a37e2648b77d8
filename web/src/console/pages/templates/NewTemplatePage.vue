<script setup lang="ts">
import PageHeader from '../../components/PageHeader.vue'
import { pageNames } from '../../shell/menu'
import { templateWords } from './definition'
import TemplateEditor from './TemplateEditor.vue'
</script>

<template>
  <PageHeader :title="templateWords.create" :back="{ to: '/templates', label: pageNames.templates }" />
  <TemplateEditor />
</template>
