import { isatty } from 'node:tty'
import { groupOf, send } from '../processes'
import { inheritedIgnores } from './ignored-signals'
import { catchSignals, numbersOf, REAL_TIME_SIGNALS } from './signals'
import { Witness } from './witness'

const IS_WINDOWS = process.platform === 'win32'
const FOR_THE_GROUP = numbersOf('SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGWINCH')
/** These go to the command alone: they would kill workers that have no handler for them. */
const FOR_THE_COMMAND = [
  ...numbersOf('SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGVTALRM', 'SIGPROF', 'SIGXCPU', 'SIGPWR'),
  ...numbersOf('SIGIO', 'SIGURG', 'SIGABRT', 'SIGSYS', 'SIGSTKFLT'),
  ...REAL_TIME_SIGNALS,
]
/**
 * Left out are job control, the signals of our own failed writes (SIGPIPE, SIGXFSZ), and those of a
 * faulty instruction (SIGSEGV and its like), which would be tried for ever if they were caught.
 */
export const FORWARDED = [...FOR_THE_GROUP, ...FOR_THE_COMMAND]

/** Sees to it that a signal meant for the command reaches it once, and does not end the wrapper. */
export class SignalForwarder {
  /** Whether the command must be started in a session and process group of its own. */
  readonly needsOwnGroup: boolean
  private readonly ignored: number[]
  private readonly witness: Witness | null
  private readonly inQuestion = new Set<number>()
  private hasStarted = false
  private pid: Promise<number | undefined> | undefined

  constructor(command: string[], isDetached: boolean) {
    this.ignored = isDetached ? [] : numbersOf(...inheritedIgnores())
    // Staying in a terminal's group keeps Ctrl-Z, `&` and password prompts as they are without us.
    // But Node cannot start a child with a signal ignored, so only leaving the group keeps one away.
    const staysInGroup = !isDetached && this.ignored.length === 0 && [0, 1, 2].some(isatty)
    this.needsOwnGroup = !IS_WINDOWS && !staysInGroup
    this.witness = IS_WINDOWS ? null : new Witness(FORWARDED, command, this.needsOwnGroup)
  }

  /** Starts the command with the handlers already in place, so that no signal can orphan it. */
  async forwardTo<Started extends { pid?: number }>(
    start: () => Promise<Started>,
  ): Promise<Started> {
    await this.witness?.caughtUp()
    if (IS_WINDOWS) {
      process.on('SIGTERM', () => void this.pid?.then((pid) => pid && send(pid, 'SIGTERM')))
      // The console gives Ctrl-C to the command as well.
      process.on('SIGINT', () => {})
    } else {
      catchSignals(FORWARDED, (signal) => void this.forward(signal))
    }
    const started = start()
    this.pid = started.then(({ pid }) => pid)
    return started.finally(() => (this.hasStarted = true))
  }

  /** Call when the command has ended, since its pid may then be reused. */
  close(): void {
    this.pid = undefined
    this.witness?.close()
  }

  private async forward(signal: number): Promise<void> {
    if (this.ignored.includes(signal) || this.inQuestion.has(signal)) return
    // As in the kernel, a repeat merges with a signal that is not yet delivered, unless it is real-time.
    if (!REAL_TIME_SIGNALS.includes(signal)) this.inQuestion.add(signal)
    const wasWitnessed = this.hasStarted && (await this.witness?.alsoGets(signal))
    this.inQuestion.delete(signal)
    const pid = await this.pid
    if (!pid) return
    // Some commands, such as `timeout`, leave the group that they shared with the witness.
    if (wasWitnessed && (this.needsOwnGroup || groupOf(pid) === groupOf(process.pid))) return
    send(this.needsOwnGroup && FOR_THE_GROUP.includes(signal) ? -pid : pid, signal)
  }
}
