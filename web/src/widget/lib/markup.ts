/** parse reads sanitised HTML into a fragment, where nothing loads or runs. */
export function parse(html: string): DocumentFragment {
  const template = document.createElement('template')
  // A strict Content-Security-Policy refuses style attributes, but lets a script set the same styles.
  template.innerHTML = html.replaceAll(' style="', ' data-style="')
  for (const element of template.content.querySelectorAll<HTMLElement>('[data-style]')) {
    element.style.cssText = element.dataset.style ?? ''
  }
  return template.content
}

const excerptLength = 240

/** excerpt is the start of a body, as plain text. */
export function excerpt({ body, format }: { body: string; format?: string }): string {
  if (format !== 'html') return body.slice(0, excerptLength)
  const spaced = body.slice(0, 20 * excerptLength).replace(/<(br|\/(p|div|li|t[dh]|h\d))\b/g, ' $&')
  return (parse(spaced).textContent ?? '').trim().slice(0, excerptLength)
}

/** aim resolves a link against a base. One to another site opens in a new tab, and one that could run a script leads nowhere. */
export function aim(link: string, base = ''): { href?: string; target?: string; rel?: string } {
  try {
    const { href, protocol, origin } = new URL(link, new URL(base, document.baseURI))
    if (/^(mailto|tel):$/.test(protocol)) return { href }
    if (/^https?:$/.test(protocol))
      return origin === location.origin ? { href } : { href, target: '_blank', rel: 'noopener noreferrer' }
  } catch {
    // Not a URL.
  }
  return {}
}
