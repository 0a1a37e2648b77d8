<!-- What whoever is on call may do to a provider. -->
<script setup lang="ts">
import { ElButton, ElFormItem, ElInput } from 'element-plus'
import { ref } from 'vue'
import FormDialog from '../../components/FormDialog.vue'
import { api } from '../../lib/api'
import { useAction } from '../../lib/data'
import { words } from '../../lib/names'
import { texts } from '../../lib/text'
import { at, type Provider } from './providers'
import TestDialog from './TestDialog.vue'

const props = defineProps<{ provider: Provider; link?: boolean }>()
const { name } = props.provider

const t = texts(
  {
    test: 'Test',
    pause: 'Pause',
    hold: 'Keep paused',
    resume: 'Resume',
    title: `Pause ${name}`,
    hint: 'Until somebody resumes it, its deliveries go to the rest of its group, or wait.',
    paused: `${name} is paused`,
    resumed: `${name} is resumed`,
  },
  {
    test: '测试',
    pause: '暂停',
    hold: '保持暂停',
    resume: '恢复',
    title: `暂停 ${name}`,
    hint: '手动恢复之前，消息将改由同组其他服务商发送，或排队等待。',
    paused: `${name} 已暂停`,
    resumed: `${name} 已恢复`,
  },
)

const open = ref<'test' | 'pause'>()
const reason = ref('')
const close = () => (open.value = undefined)
const pause = useAction(() => api.POST('/v1/providers/{name}/pause', { ...at(name), body: { reason: reason.value } }), {
  inline: true,
  done: t.paused,
  then: close,
})
const resume = useAction(() => api.POST('/v1/providers/{name}/resume', { ...at(name), body: {} }), { done: t.resumed })
const look = props.link ? ({ link: true, type: 'primary' } as const) : {}
</script>

<template>
  <ElButton v-if="provider.channel" v-bind="look" @click="open = 'test'">{{ t.test }}</ElButton>
  <ElButton v-if="provider.state.pause !== 'manual'" v-bind="look" @click="open = 'pause'">{{
    provider.paused ? t.hold : t.pause
  }}</ElButton>
  <ElButton v-if="provider.paused" v-bind="look" :loading="resume.busy" @click="resume.run()">{{ t.resume }}</ElButton>
  <TestDialog v-if="open === 'test'" :provider="provider" @close="close" />
  <FormDialog v-else-if="open" :title="t.title" :action="pause" :submit-label="t.pause" @submit="pause.run()" @close="close">
    <ElFormItem :label="words.reason">
      <ElInput v-model="reason" maxlength="500" required />
      <p class="hint">{{ t.hint }}</p>
    </ElFormItem>
  </FormDialog>
</template>
