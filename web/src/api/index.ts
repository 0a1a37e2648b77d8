import type { components, operations } from './schema'

export type { paths } from './schema'

/** Schemas are the API's types by name, as in Schemas['Target']. */
export type Schemas = components['schemas']

/** Query is the query parameters of an operation, as in Query<'listTargets'>. */
export type Query<Id extends keyof operations> = NonNullable<operations[Id]['parameters']['query']>

/** ApiError is a refusal. Its code is the server's, or "unreachable" if no answer of the server's came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail = '',
    readonly field = '',
    readonly retryAfter = 0,
  ) {
    super(detail)
  }
}

/** answered returns what a call of openapi-fetch answered, or throws an ApiError. */
export async function answered<T>(call: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw new ApiError(0, 'unreachable', String(cause))
  })
  if (response.ok) return data as T
  // A proxy's error page has no code.
  const problem: Partial<Schemas['Problem']> = typeof error === 'object' && error ? error : {}
  const wait = Number(response.headers.get('Retry-After'))
  throw new ApiError(
    response.status,
    problem.code ?? 'unreachable',
    problem.detail ?? `HTTP ${response.status}`,
    problem.field,
    wait,
  )
}
