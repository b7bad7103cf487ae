// Turns what the app's form holds into a command that can be started.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parse } from 'shell-quote'
import { UsageError } from '@shared/errors'
import type { Home } from '../../hosts/local/home'
import { AS_NODE, lastingExecutable, SCRIPTS } from '../../hosts/local/installation'
import type { LaunchRequest } from '../../hosts/run-folder'

const NEEDS_SHELL = /[|&;<>$`*?(){}[\]~\n#\\]|^\s*\w+=/
const NEEDS_POWERSHELL = /[|&;<>$`@(){}\n#]|^\s*(\. |\S+\.ps1\b)/i

/** On Windows a backslash is part of a path, and escapes nothing. */
const windowsWords = (line: string) =>
  [...line.matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)].map(([word]) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  )

/** A plain line is split into words, so that its flags become settings. Anything more goes to the shell. */
export function wordsOfLine(line: string, shell: string): string[] {
  if (line.trim() === '') throw new UsageError('Type the command to run.')
  const hasOpenQuote = /["']/.test(line.replace(/"[^"]*"|'[^']*'/g, ''))
  if (shell === 'powershell')
    return NEEDS_POWERSHELL.test(line) || hasOpenQuote
      ? ['powershell', '-NoProfile', '-Command', line]
      : windowsWords(line)
  if (NEEDS_SHELL.test(line) || hasOpenQuote) return [shell, '-c', line]
  return parse(line) as string[]
}

/** The demo runs from a copy, so that its folder is a real one in a packaged app too. */
export function demoRequest(home: Home): LaunchRequest {
  const cwd = join(home.folder, 'demo')
  mkdirSync(cwd, { recursive: true, mode: 0o700 })
  writeFileSync(join(cwd, 'demo.cjs'), readFileSync(SCRIPTS.demo))
  const node = lastingExecutable()
  const command = [
    node,
    'demo.cjs',
    '--lr',
    '0.01',
    '--epochs',
    '30',
    '--samples',
    'samples',
    ...(node === process.execPath ? [] : ['--no-sandbox']),
  ]
  return {
    command,
    cwd,
    env: AS_NODE,
    name: 'demo-spirals',
    tags: ['demo'],
    facts: {},
    recordsCode: false,
  }
}
