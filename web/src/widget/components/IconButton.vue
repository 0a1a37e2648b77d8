<script setup lang="ts">
import type { IconName } from '../lib/icons'
import SvgIcon from './SvgIcon.vue'

defineProps<{ icon: IconName; label: string }>()
</script>

<template>
  <button type="button" class="icon" :title="label" :aria-label="label"><SvgIcon :name="icon" /></button>
</template>
