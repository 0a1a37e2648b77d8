import { onUnmounted } from 'vue'
import { onBeforeRouteLeave, onBeforeRouteUpdate, type NavigationGuard } from 'vue-router'
import { confirmed } from './data'
import { texts } from './text'

const question = texts(
  { question: 'What you have entered is not saved, and will be lost.', button: 'Leave' },
  { question: '已填写的内容尚未保存，离开后将丢失。', button: '离开' },
)

/** useLeaveWarning asks before a page with unsaved changes is left, reloaded or closed. */
export function useLeaveWarning(unsaved: () => boolean): void {
  const guard: NavigationGuard = (to, from) => to.path === from.path || !unsaved() || confirmed(question)
  onBeforeRouteLeave(guard)
  onBeforeRouteUpdate(guard)

  const hold = (event: Event) => unsaved() && event.preventDefault()
  addEventListener('beforeunload', hold)
  onUnmounted(() => removeEventListener('beforeunload', hold))
}
