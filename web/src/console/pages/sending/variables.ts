function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value ? Object.values(value).flatMap(stringsIn) : []
}

const tags = /\{\{.*?\}\}|\{%.*?%\}/gs
const quoted = /"[^"]*"|'[^']*'/g
const defined = /\{%-?\s*(?:assign|capture|for)\s+([\p{L}_][\p{L}\d_]*)/gu
// A name that is neither a tag, a filter, a member nor a named argument.
const names = /(?<!\{%-?\s*|\|\s*|[.\p{L}\d_])[\p{L}_][\p{L}\d_]*(?![:\p{L}\d_])/gu
const reserved = 'recipient forloop and or in contains reversed true false nil null empty blank'.split(' ')

const printed = /\{\{-?\s*[\p{L}_][\p{L}\d_]*\s*-?\}\}/gu

const codeOf = (template: unknown) =>
  stringsIn(template)
    .flatMap((text) => text.match(tags) ?? [])
    .join(' ')
    .replace(quoted, '')

/** variablesOf guesses which members of `data` a template reads, to offer a field for each. The server has the last word. */
export function variablesOf(template: unknown): string[] {
  const code = codeOf(template)
  const own = new Set([...reserved, ...[...code.matchAll(defined)].map((match) => match[1])])
  return [...new Set(code.match(names))].filter((name) => !own.has(name))
}

/** standInsFor gives "[name]" to each variable that is only printed. Any value would decide a condition or a filter. */
export function standInsFor(template: unknown): Record<string, string> {
  const computedWith = new Set(codeOf(template).replace(printed, '').match(names))
  return Object.fromEntries(variablesOf(template).flatMap((name) => (computedWith.has(name) ? [] : [[name, `[${name}]`]])))
}
