<script setup lang="ts">
import { statusNames, statusTones, type State, type Status } from '../lib/names'
import ToneTag from './ToneTag.vue'

defineProps<{ status: State | Status }>()
</script>

<template>
  <ToneTag :tone="statusTones[status]">{{ statusNames[status] }}</ToneTag>
</template>
