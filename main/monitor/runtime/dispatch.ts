import { z } from 'zod'
import type { ErrorKind, Handlers, Outcome, RequestName } from '@shared/contract'
import { messageOf, UsageError } from '@shared/errors'
import { isRequest, requests } from '@shared/requests'
import { explainCatalogError, isCatalogError } from '../../catalog/database'
import { troubleOf } from '../../catalog/trouble'
import { limitPassed } from './limit-words'

function kindOf(error: unknown): ErrorKind | undefined {
  if (error instanceof UsageError) return 'usage'
  if (isCatalogError(error)) return 'catalog'
  return troubleOf(error) === 'damaged' ? 'damage' : undefined
}

/** What answers requests: a whole monitor, or only its queries. */
export interface Responder {
  readonly catalogPath: string
  handlerOf(name: RequestName): Handlers[RequestName]
  close(): void
}

/** Checks and answers a request. Those of every client pass here: a window, a browser, a command. */
export async function dispatch(
  responder: Responder,
  name: unknown,
  payload: unknown,
): Promise<Outcome> {
  if (!isRequest(name)) return { ok: false, error: 'There is no such request.', kind: 'usage' }
  const parsed = requests[name].safeParse(payload)
  if (!parsed.success) {
    const invalid = `The request ${name} is not valid.\n${z.prettifyError(parsed.error)}`
    return { ok: false, error: limitPassed(parsed.error.issues.at(-1)!) ?? invalid, kind: 'usage' }
  }
  try {
    return { ok: true, reply: await responder.handlerOf(name)(parsed.data as never) }
  } catch (error) {
    const kind = kindOf(error)
    const text =
      kind === 'catalog' ? explainCatalogError(error, responder.catalogPath) : messageOf(error)
    return { ok: false, error: text, kind }
  }
}
