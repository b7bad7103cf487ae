import type { ChildProcess, IOType, SpawnOptions } from 'node:child_process'
import { openSync } from 'node:fs'
import { devNull } from 'node:os'
// On Windows, Node's own spawn cannot start a .cmd or .bat file, such as conda's.
import spawn from 'cross-spawn'
import { inheritableDescriptors } from './descriptors'

type Stdio = (IOType | number)[]

let nothing: number | undefined

/** Node cannot close a descriptor for a child, so each of ours that it would inherit leads to /dev/null. */
export function cleanStdio(wanted: Stdio, passedOn: number[] = []): Stdio {
  const stdio = [...wanted]
  for (const descriptor of inheritableDescriptors())
    stdio[descriptor] ??= nothing ??= openSync(devNull, 'r')
  for (const descriptor of passedOn) stdio[descriptor] = descriptor
  return Array.from(stdio, (entry) => entry ?? 'ignore')
}

/** Starts a long-lived process that holds nothing of ours open. */
export function spawnClean(
  program: string,
  words: string[],
  options: SpawnOptions & { stdio: Stdio },
): ChildProcess {
  return spawn(program, words, { ...options, stdio: cleanStdio(options.stdio) })
}
