import { z } from 'zod'
import { requests, type Handlers, type Outcome, type RequestName } from '@shared/contract'
import { formatCount } from '@shared/display'
import { messageOf } from '@shared/errors'

/** What the user is told of a limit that their own input has passed. */
function limitPassed(issue: z.core.$ZodIssue): string | null {
  if (issue.code !== 'too_big' || (issue.origin !== 'string' && issue.origin !== 'array'))
    return null
  const field = issue.path.findLast((part) => typeof part === 'string')!
  if (issue.origin === 'array')
    return `There can be at most ${formatCount(Number(issue.maximum))} ${field}.`
  const subject = typeof issue.path.at(-1) === 'number' ? `Each of the ${field}` : `The ${field}`
  return `${subject} can have at most ${formatCount(Number(issue.maximum))} characters.`
}

/** The one door for requests from a page, whether they came over IPC or HTTP. */
export async function dispatch(
  handlerOf: (name: RequestName) => Handlers[RequestName],
  name: unknown,
  payload: unknown,
): Promise<Outcome> {
  if (typeof name !== 'string' || !Object.hasOwn(requests, name))
    return { ok: false, error: 'There is no such request.' }
  const parsed = requests[name as RequestName].safeParse(payload)
  if (!parsed.success) {
    const invalid = `The request ${name} is not valid.\n${z.prettifyError(parsed.error)}`
    return { ok: false, error: limitPassed(parsed.error.issues.at(-1)!) ?? invalid }
  }
  try {
    return { ok: true, reply: await handlerOf(name as RequestName)(parsed.data as never) }
  } catch (error) {
    return { ok: false, error: messageOf(error) }
  }
}
