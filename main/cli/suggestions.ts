// Commander suggests what is spelt alike. These are the mistakes that are not slips of the finger.
import { existsSync } from 'node:fs'
import type { Command } from 'commander'
import { formatCommand } from '@shared/display'

const SYNONYMS: Record<string, string[]> = {
  ls: ['list', 'runs', 'ps'],
  rm: ['remove', 'delete', 'del'],
  cancel: ['stop', 'kill'],
  run: ['start', 'launch', 'exec'],
  add: ['import', 'open', 'watch', 'follow'],
  show: ['status', 'info'],
  logs: ['tail'],
  compare: ['diff'],
  edit: ['tag', 'rename', 'archive'],
  search: ['grep', 'find'],
  join: ['merge'],
  restore: ['trash', 'undelete'],
  serve: ['web', 'ui'],
}
const LAUNCHER = /^(python[\d.]*|torchrun|accelerate|deepspeed|uv|bash|sh)$|\.(py|sh)$/

/** What was meant by words whose command does not exist. Null if it exists, or nothing comes to mind. */
export function meantBy(group: Command, words: string[]): string | null {
  const [word = '', ...rest] = words
  const named = (name: string) => group.commands.find((command) => command.name() === name)
  const known = named(word)
  if (known) return meantBy(known, rest)

  const synonym = Object.keys(SYNONYMS).find(
    (name) => named(name) && SYNONYMS[name]!.includes(word),
  )
  if (synonym || group.parent) return synonym ?? null
  if (LAUNCHER.test(word)) return `stepwatch run -- ${formatCommand(words)}`
  return existsSync(word) ? `stepwatch add ${formatCommand(words)}` : null
}
