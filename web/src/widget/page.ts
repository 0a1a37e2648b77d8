// The page /inbox: the widget in its page layout, set up from the URL's fragment.
import type { Schemas } from '@/api'

const inbox = document.createElement('notifyhub-inbox')
inbox.setAttribute('layout', 'page')

// A framed page may be denied its storage. It then works until it is reloaded.
function remembered(name: string, given: string | null): string | null {
  try {
    if (given !== null) sessionStorage.setItem(`notifyhub.${name}`, given)
    return sessionStorage.getItem(`notifyhub.${name}`)
  } catch {
    return given
  }
}

/** configure moves the settings out of the fragment, where a copied link would give the token away. */
function configure(formerFilters = '') {
  const fragment = new URLSearchParams(location.hash.slice(1))
  const given = fragment.toString()
  for (const name of ['token', 'lang', 'theme', 'link-base', 'channels']) {
    const value = remembered(name, fragment.get(name))
    if (value !== null && value !== inbox.getAttribute(name)) inbox.setAttribute(name, value)
    fragment.delete(name)
  }
  const filters = fragment.toString()
  if (filters !== given)
    history.replaceState(null, '', location.pathname + location.search + (filters ? `#${filters}` : formerFilters))
}

function entitle(unread = 0) {
  const language = inbox.shadowRoot?.querySelector('[lang]')?.getAttribute('lang') ?? 'en'
  document.documentElement.lang = language
  document.title = (unread ? `(${unread}) ` : '') + (language === 'en' ? 'Inbox' : '消息中心')
}

configure()
addEventListener('hashchange', (event) => configure(new URL(event.oldURL).hash))
inbox.addEventListener('notifyhub-count', (event) => entitle((event as CustomEvent<Schemas['Count']>).detail.count))
document.querySelector('main')?.append(inbox)
entitle()
