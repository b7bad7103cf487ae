import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { Writable } from 'node:stream'
import { isatty } from 'node:tty'
import { plainText } from '@shared/ansi'
import type { AskUser } from '../monitor/runtime/in-process'
import { statusLine } from './terminal'

const ask: AskUser = ({ kind, text }, signal) =>
  new Promise((resolve) => {
    statusLine.clear()
    process.stderr.write(
      `${plainText(text)}${kind === 'hostKey' ? '\nTrust this key and connect? (yes/no)' : ''} `,
    )
    // The line editor turns the terminal's own echo off, and a secret gets no other.
    const echo = new Writable({
      write: (bytes, _encoding, done) =>
        kind === 'secret' ? done() : process.stderr.write(bytes, done),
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
      if (kind === 'secret' || typed === null) process.stderr.write('\n')
      const isDeclined = typed === null || (kind === 'hostKey' && !/^y(es)?$/i.test(typed.trim()))
      resolve(isDeclined ? null : { text: typed!, remember: false })
    })
  })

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
