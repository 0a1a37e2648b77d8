import { onScopeDispose } from 'vue'

export type Timer = ReturnType<typeof setTimeout> | undefined

/** patience is how many milliseconds an answer may take. */
export const patience = 20_000

/** backoff is the wait before another try: doubling up to half a minute, and spread so that clients do not return together. */
export const backoff = (failures: number): number => Math.min(1000 * 2 ** failures, 30_000) * (0.5 + Math.random() / 2)

/** randomId stands in for crypto.randomUUID, which a page on plain HTTP lacks. */
export const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-')

/** useListener listens for as long as the calling component lives. */
export function useListener(target: EventTarget, type: string, listener: () => void, capture = false): void {
  target.addEventListener(type, listener, capture)
  onScopeDispose(() => target.removeEventListener(type, listener, capture))
}

/** useInterval repeats for as long as the calling component lives. */
export function useInterval(task: () => void, milliseconds: number): void {
  const timer = setInterval(task, milliseconds)
  onScopeDispose(() => clearInterval(timer))
}

const askers = new WeakMap<HTMLElement, HTMLElement | null>()

/** vReveal brings a question into view and gives it the focus, which goes back to the button that asked. */
export const vReveal = {
  mounted(element: HTMLElement): void {
    askers.set(element, (element.getRootNode() as ShadowRoot).activeElement as HTMLElement | null)
    element.scrollIntoView({ block: 'nearest' })
    element.querySelector('button')?.focus()
  },
  beforeUnmount(element: HTMLElement): void {
    if (element.matches(':focus-within')) askers.get(element)?.focus()
  },
}
