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
