import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Writable } from 'node:stream'
import { isatty } from 'node:tty'
import { plainText } from '@shared/ansi'
import type { AskUser } from '../monitor/runtime/in-process'
import { statusLine } from './terminal'

/** Null if the input ends, or the question is taken back. */
export const askLine = (question: string, isSecret = false, signal?: AbortSignal) =>
  new Promise<string | null>((resolve) => {
    statusLine.clear()
    statusLine.isHeld = true
    process.stderr.write(`${plainText(question)} `)
    // The line editor turns the terminal's own echo off, and a secret gets no other.
    const echo = new Writable({
      write: (bytes, _encoding, done) => (isSecret ? done() : process.stderr.write(bytes, done)),
    })
    const lines = createInterface({
      input: process.stdin,
      output: echo,
      terminal: true,
      prompt: '',
      signal,
    })
    let typed: string | null = null
    lines.once('line', (line) => {
      typed = line
      lines.close()
    })
    lines.once('close', () => {
      if (isSecret || typed === null) process.stderr.write('\n')
      statusLine.isHeld = false
      resolve(typed)
    })
  })

export const isYes = (answer: string | null): boolean => /^y(es)?$/i.test(answer?.trim() ?? '')

const ask: AskUser = async ({ kind, text }, signal) => {
  const question = kind === 'hostKey' ? `${text}\nTrust this key and connect? (yes/no)` : text
  const typed = await askLine(question, kind === 'secret', signal)
  const isDeclined = typed === null || (kind === 'hostKey' && !isYes(typed))
  return isDeclined ? null : { text: typed, remember: false }
}

/** A notice is renewed whenever the server says more, and only the news is printed. */
const shownLines = new Set<string>()

/** Without a terminal, a login that needs an answer is refused. */
export const canAsk = process.stderr.isTTY && isatty(0)

export const askInTerminal: AskUser = async (question, signal) => {
  if (question.kind !== 'notice') return canAsk ? ask(question, signal) : null
  statusLine.clear()
  const lines = plainText(question.text)
    .split('\n')
    .filter((line) => !shownLines.has(line))
  for (const line of lines) {
    shownLines.add(line)
    process.stderr.write(`${line}\n`)
  }
  await once(signal, 'abort')
  return null
}
