declare global {
  interface JSON {
    rawJSON?(text: string): unknown
  }
}

/**
 * parseJSON keeps every digit of a number that JavaScript would round, such as an order number in a send's data.
 * JSON.stringify writes such a value back as it was.
 */
export function parseJSON(text: string): unknown {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source && context.source !== String(value)
      ? (JSON.rawJSON?.(context.source) ?? value)
      : value,
  )
}

/** copyJSON is a deep copy that keeps such numbers. */
export const copyJSON = <T>(value: T): T => parseJSON(JSON.stringify(value)) as T

/** valueText writes a string as it is, nothing for none, and any other value as JSON. */
export const valueText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value ?? undefined) ?? '')
