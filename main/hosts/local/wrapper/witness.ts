import type { ChildProcess } from 'node:child_process'
import { createInterface } from 'node:readline'
import { setTimeout as pause } from 'node:timers/promises'
import { spawnClean } from '../spawn-clean'

/** A scheduler signals a job's processes one by one. Signals this close together count as one. */
const SAME_SIGNAL_MS = 100

/** Prints the number of each signal that it gets, and answers each empty line with another. */
const SCRIPT = `
trap '' TSTP TTIN TTOU
for signal in $SIGNALS; do trap "echo $signal; interrupted=1" "$signal"; done
while :; do
  interrupted=
  if read -r line; then echo; elif [ -z "$interrupted" ]; then exit; fi
done`

/**
 * Node does not say whether a signal was sent to this process alone. The witness, an idle shell in
 * the same group and job as the command, can tell: if it got the signal too, so did the command. It
 * has the command's arguments, so that `pkill -f train.py` also matches it.
 */
export class Witness {
  private readonly shell: ChildProcess
  private readonly heardAt = new Map<number, number>()
  private readonly awaitingAnswer: (() => void)[] = []
  private isGone = false

  constructor(signals: number[], command: string[], hasOwnGroup: boolean) {
    this.shell = spawnClean('/bin/sh', ['-c', 'eval "$WITNESS"', ...command], {
      env: { WITNESS: SCRIPT, SIGNALS: signals.join(' ') },
      stdio: ['pipe', 'pipe', 'ignore'],
      detached: hasOwnGroup,
    })
    this.shell.on('error', () => this.giveUp()).on('close', () => this.giveUp())
    this.shell.stdin?.on('error', () => {})
    if (!this.shell.stdout) return
    createInterface(this.shell.stdout).on('line', (line) => {
      if (line === '') this.awaitingAnswer.shift()?.()
      else this.heardAt.set(Number(line), performance.now())
    })
  }

  /** Resolves once the shell has reported every signal so far: it runs its traps before it answers. */
  caughtUp(): Promise<void> {
    if (this.isGone) return Promise.resolve()
    this.shell.stdin?.write('\n')
    return new Promise((resolve) => this.awaitingAnswer.push(resolve))
  }

  /** Whether the shell too gets the signal that this process has just got. */
  async alsoGets(signal: number): Promise<boolean> {
    const earliest = performance.now() - SAME_SIGNAL_MS
    await pause(SAME_SIGNAL_MS)
    await this.caughtUp()
    return (this.heardAt.get(signal) ?? -Infinity) >= earliest
  }

  close(): void {
    this.shell.stdin?.end()
  }

  private giveUp(): void {
    this.isGone = true
    for (const answer of this.awaitingAnswer.splice(0)) answer()
  }
}
