<!-- What a provider said, what that means and what to do. -->
<script setup lang="ts">
import type { Schemas } from '@/api'
import { language } from '../../lib/text'

defineProps<{ explanation?: Schemas['Explanation']; code?: string; message?: string }>()
</script>

<template>
  <p v-if="explanation">
    <strong>{{ explanation[language].meaning }}</strong> {{ explanation[language].remedy }}
  </p>
  <p v-if="code || message" class="mono muted">{{ [code, message].filter(Boolean).join(': ') }}</p>
</template>
