import { h, ref, render, shallowReactive } from 'vue'
import TheWidget from './components/TheWidget.vue'
import type { Host } from './lib/inbox'
import { createSession, fetchToken, type Session, type TokenSource } from './lib/session'
import css from './styles/index.css?inline'

const attributes = [
  'server',
  'token',
  'token-url',
  'token-callback',
  'lang',
  'theme',
  'layout',
  'url-state',
  'link-base',
  'channels',
] as const
type Attribute = (typeof attributes)[number]
export type Options = Partial<Record<Attribute, string>>

// The script knows its own address only while it first runs. A module is not the current script, but its stack names it.
const script = (document.currentScript as HTMLScriptElement | null)?.src || new Error().stack?.match(/https?:\S+/)?.[0]
const scriptBase = new URL('.', script ?? location.href).href

// A host's Content-Security-Policy may refuse a <style>, but not a constructed sheet.
const sheet = new CSSStyleSheet()
sheet.replaceSync(css)

function shadowOf(element: HTMLElement): ShadowRoot {
  const root = element.attachShadow({ mode: 'open' })
  root.adoptedStyleSheets = [sheet]
  // To the host's keyboard shortcuts, typing in here would look like typing outside any field.
  for (const type of ['keydown', 'keypress', 'keyup']) root.addEventListener(type, (event) => event.stopPropagation())
  return root
}

/** InboxElement is <notifyhub-inbox>. */
export class InboxElement extends HTMLElement {
  static observedAttributes = attributes

  private readonly options = shallowReactive<Options>({})
  private readonly root = shadowOf(this)
  // What floats lives at the end of <body>: a modal inside a collapsed menu would block the page unseen.
  private readonly layer = shadowOf(document.createElement('notifyhub-layer'))
  private session?: Session
  private callback?: TokenSource

  get getToken(): TokenSource | undefined {
    return this.callback
  }

  set getToken(callback: TokenSource | undefined) {
    this.callback = callback
    this.session?.retry()
  }

  attributeChangedCallback(name: Attribute, _: string | null, value: string | null): void {
    this.options[name] = value ?? undefined
    if (name === 'token') this.session?.use(value ?? '')
    else if (name.startsWith('token')) this.session?.retry()
  }

  connectedCallback(): void {
    // A property that was set before the script ran hides the accessor.
    if (Object.hasOwn(this, 'getToken')) {
      this.callback = this.getToken
      delete (this as Partial<InboxElement>).getToken
    }
    const session = (this.session = createSession(() => this.tokenSource()))
    session.use(this.options.token ?? '')
    const host: Host = { element: this, layer: this.layer, options: this.options, session, open: ref(false) }
    document.body.append(this.layer.host)
    // Another user or server gets a new widget, so nothing of the former's can stay on screen.
    const keyed = () => {
      const server = new URL(this.options.server ?? scriptBase, document.baseURI).href.replace(/\/$/, '')
      return h(TheWidget, { key: `${server} ${session.state.user}`, host, server })
    }
    render(h(keyed), this.root)
  }

  disconnectedCallback(): void {
    render(null, this.root)
    this.layer.host.remove()
    this.session?.close()
    this.session = undefined
    // By the time the element is put back, the first token may be a former user's.
    if (this.tokenSource()) this.options.token = undefined
  }

  private tokenSource(): TokenSource | undefined {
    const { 'token-callback': name, 'token-url': url } = this.options
    if (this.callback) return this.callback
    if (name) return () => (Reflect.get(window, name) as TokenSource)()
    if (url) return () => fetchToken(url)
  }
}
