<script setup lang="ts">
import { ElButton, ElConfigProvider } from 'element-plus'
import en from 'element-plus/es/locale/lang/en'
import zh from 'element-plus/es/locale/lang/zh-cn'
import { ref } from 'vue'
import ErrorNote from '../components/ErrorNote.vue'
import { expired, session } from '../lib/api'
import { words } from '../lib/names'
import { refreshSession, start } from '../lib/session'
import { texts } from '../lib/text'
import SignIn from './SignIn.vue'
import TheFrame from './TheFrame.vue'

const started = ref(false)
const failure = ref<unknown>()

function begin() {
  start().then(
    () => (started.value = true),
    (error: unknown) => (failure.value = error),
  )
}

begin()
addEventListener('focus', () => started.value && refreshSession().catch(() => undefined)) // the page's own calls report an outage
</script>

<template>
  <ElConfigProvider :locale="texts(en, zh)">
    <template v-if="started">
      <SignIn v-if="!session || expired" />
      <!-- It stays behind the sign-in, so that an ended session costs nobody a half-written form. -->
      <TheFrame v-if="session" v-show="!expired" :key="session.name + session.role" />
    </template>
    <ErrorNote v-else :error="failure" class="failure">
      <ElButton @click="begin">{{ words.retry }}</ElButton>
    </ErrorNote>
  </ElConfigProvider>
</template>

<style scoped>
.failure {
  max-width: 480px;
  margin: 20vh auto;
}
</style>
