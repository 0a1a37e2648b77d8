/** newIdempotencyKey does without crypto.randomUUID, which a page on plain HTTP lacks. */
export const newIdempotencyKey = (): string => ['console', ...crypto.getRandomValues(new Uint32Array(4))].join('-')
