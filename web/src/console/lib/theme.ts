import { computed, ref, watchEffect } from 'vue'

const storageKey = 'notifyhub.theme'
const system = matchMedia('(prefers-color-scheme: dark)')
const systemDark = ref(system.matches)
system.addEventListener('change', (event) => (systemDark.value = event.matches))
const chosen = ref(localStorage.getItem(storageKey))

export const dark = computed(() => (chosen.value ? chosen.value === 'dark' : systemDark.value))

watchEffect(() => document.documentElement.classList.toggle('dark', dark.value), { flush: 'sync' })

/** toggleTheme switches over. Switching back to the system's theme follows the system again. */
export function toggleTheme(): void {
  chosen.value = dark.value !== systemDark.value ? null : dark.value ? 'light' : 'dark'
  if (chosen.value) localStorage.setItem(storageKey, chosen.value)
  else localStorage.removeItem(storageKey)
}
