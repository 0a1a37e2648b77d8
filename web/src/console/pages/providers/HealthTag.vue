<script setup lang="ts">
import ToneTag from '../../components/ToneTag.vue'
import { health, type Provider } from './providers'

defineProps<{ provider: Provider }>()
</script>

<template>
  <ToneTag :tone="health(provider).tone">{{ health(provider).name }}</ToneTag>
</template>
