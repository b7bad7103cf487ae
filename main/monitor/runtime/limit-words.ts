// What the user is told of a limit that their own input has passed.
import type { z } from 'zod'
import { formatCount } from '@shared/display'

/** For the fields whose own names would not tell a user what is meant. */
const WORDS = new Map([
  ['addedTags', 'tags'],
  ['after', 'runs to wait for'],
  ['command', 'words of the command'],
  ['cwd', 'folder'],
  ['env', 'variables'],
  ['hashes', 'media'],
  ['media', 'keys of media'],
  ['resumeWith', 'arguments for a retry'],
  ['setup', 'set-up line'],
  ['sort', 'columns to sort by'],
  ['stopOn', 'rules'],
  ['watch', 'paths to watch'],
  ['yaml', 'tracking file'],
])

const inWords = (field: string) =>
  WORDS.get(field) ?? field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)

/** Null for any other fault. */
export function limitPassed(issue: z.core.$ZodIssue): string | null {
  if (issue.code !== 'too_big' || (issue.origin !== 'string' && issue.origin !== 'array'))
    return null
  const { path } = issue
  // The keys of `env` are the user's own names.
  const isVariable = path[0] === 'env'
  const field = inWords(isVariable ? 'env' : path.findLast((part) => typeof part === 'string')!)
  const most = formatCount(Number(issue.maximum))
  if (issue.origin === 'array') return `There can be at most ${most} ${field}.`
  const isOneOfMany = isVariable || typeof path.at(-1) === 'number'
  return `${isOneOfMany ? 'Each of the' : 'The'} ${field} can have at most ${most} characters.`
}
