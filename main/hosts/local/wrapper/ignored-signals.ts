// Node resets every ignored signal as it starts, so what the caller meant has to be inferred.
import { basename } from 'node:path'
import { callerIgnoresHangUp } from '../caller'
import { executableOf, ignores } from '../processes'

const SHELL = /^(a|ba|da|k|mk|z)?sh\b|^busybox/

/** The signals that the bare command would have inherited as ignored. */
export function inheritedIgnores(): NodeJS.Signals[] {
  const parent = process.ppid
  const ignored: NodeJS.Signals[] = []
  // `nohup` leaves no process behind, but the shell leaves its name in `_`.
  const isUnderNohup = basename(process.env._ ?? '') === 'nohup'
  if (callerIgnoresHangUp() || isUnderNohup || ignores(parent, 'SIGHUP')) ignored.push('SIGHUP')
  // `time` and C's system() ignore SIGINT for themselves only. A shell passes it on.
  const parentIsShell = SHELL.test(basename(executableOf(parent) ?? ''))
  if (parentIsShell && ignores(parent, 'SIGINT')) ignored.push('SIGINT')
  return ignored
}
