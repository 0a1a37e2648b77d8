export type Language = 'en' | 'zh'

const storageKey = 'notifyhub.language'
const wanted = [localStorage.getItem(storageKey) ?? '', ...navigator.languages].find((tag) => /^(en|zh)\b/.test(tag))

/** language is the first of the two that the operator or the browser asks for. It lasts as long as the page. */
export const language: Language = wanted?.startsWith('zh') ? 'zh' : 'en'
export const locale = language === 'zh' ? 'zh-CN' : 'en'

export function setLanguage(next: Language): void {
  localStorage.setItem(storageKey, next)
  location.reload()
}

/** texts picks a component's words. The type checker holds the two languages to the same keys and arguments. */
export function texts<T>(en: T, zh: NoInfer<T>): T
export function texts(en: string, zh: string): string
export function texts<T>(en: T, zh: T): T {
  return language === 'zh' ? zh : en
}
