import { InboxElement } from './element'

// A page may include the script twice.
if (!customElements.get('notifyhub-inbox')) customElements.define('notifyhub-inbox', InboxElement)
