<script setup lang="ts">
import { ElButton, ElForm, ElFormItem, ElInput, type InputInstance } from 'element-plus'
import { onMounted, reactive, ref } from 'vue'
import ErrorNote from '../components/ErrorNote.vue'
import { expired, session } from '../lib/api'
import { about, signIn } from '../lib/session'
import { texts } from '../lib/text'
import LookSwitches from './LookSwitches.vue'
import TheBrand from './TheBrand.vue'

const t = texts(
  {
    title: 'Sign in',
    name: 'Name',
    password: 'Password',
    ended: 'Your session has ended. Sign in to go on where you were.',
    help: 'No account, or a lost password?',
    ask: 'Ask an admin, or run one of these on the server:',
    demo: 'This is a demo. The account is filled in for you.',
  },
  {
    title: '登录',
    name: '用户名',
    password: '密码',
    ended: '登录已失效，重新登录后可继续之前的操作。',
    help: '没有账号或忘记密码？',
    ask: '请联系管理员，或在服务器上运行：',
    demo: '这是演示环境，账号已为你填好。',
  },
)

const demo = about.value?.demo
const form = reactive({ name: session.value?.name ?? demo?.operators.admin ?? '', password: demo?.password ?? '' })
const busy = ref(false)
const error = ref<unknown>()
const first = ref<InputInstance>()
onMounted(() => first.value?.focus())

async function submit() {
  busy.value = true
  error.value = undefined
  await signIn(form.name, form.password).catch((refusal: unknown) => (error.value = refusal))
  busy.value = false
}
</script>

<template>
  <main id="sign-in" class="screen">
    <div class="card stack">
      <div class="row top"><TheBrand /><LookSwitches /></div>
      <h1>{{ t.title }}</h1>
      <p v-if="expired && session" class="note warn">{{ t.ended }}</p>
      <p v-else-if="demo" class="note busy">{{ t.demo }}</p>
      <ElForm label-position="top" size="large" @submit.prevent="submit">
        <ElFormItem :label="t.name">
          <ElInput ref="first" v-model="form.name" name="username" autocomplete="username" autocapitalize="none" required />
        </ElFormItem>
        <ElFormItem :label="t.password">
          <ElInput
            v-model="form.password"
            name="password"
            type="password"
            autocomplete="current-password"
            show-password
            required
          />
        </ElFormItem>
        <div class="stack">
          <ErrorNote :error="error" />
          <ElButton type="primary" native-type="submit" :loading="busy">{{ t.title }}</ElButton>
        </div>
      </ElForm>
      <details class="muted">
        <summary>{{ t.help }}</summary>
        <p>{{ t.ask }}</p>
        <pre>
notifyhub operator add NAME
notifyhub operator reset-password NAME</pre>
      </details>
    </div>
  </main>
</template>

<style scoped>
/* A dialog that was open when the session ended would take the focus, and so the password. */
:global(body:has(#sign-in) :is(.el-overlay, .el-popper, .el-message)) {
  display: none;
}
.screen {
  position: fixed;
  inset: 0;
  display: grid;
  place-items: center;
  padding: 16px;
  overflow: auto;
  background: var(--page);
}
.card {
  width: min(400px, 100%);
  padding: 28px;
}
.top {
  justify-content: space-between;
}
details {
  font-size: 13px;
}
summary {
  cursor: pointer;
}
details p {
  margin: 8px 0;
}
</style>
