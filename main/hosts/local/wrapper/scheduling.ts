// Holds a command back until its turn has come, and decides on its retries. The run's schedule
// script does the work, as it does over SSH.
import { readFileSync, writeFileSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { formatCommand } from '@shared/display'
import { DEFAULT_GRACE_SECONDS } from '@shared/model'
import { CHECKPOINT_FIELD, type ScheduleRequest } from '@shared/schedule'
import { parseEvents } from '../../../formats/schedule/run-events'
import { RUN_FILES } from '../../run-folder'
import { needsCheckpoint } from '../../schedule/schedule'
import { AS_NODE, lastingCommand, SCRIPTS } from '../installation'
import { spawnClean } from '../spawn-clean'
import { noteProcesses, type Attempt, type WrapOptions, type WrappedRun } from './attempt'
import type { CommandEnd } from './command'
import { inheritedIgnores } from './ignored-signals'

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const
/** An interrupt or a SIGTERM is someone's wish, and a command that is not there will not be there later. */
const FINAL_STATUSES = [0, 126, 127, 130, 143]

type ScheduledRun = WrappedRun & { folder: string; schedule: ScheduleRequest }

export class Scheduling {
  /** Set if a signal ended a wait. */
  interruption: CommandEnd | undefined
  private wasSignalled = false
  private isWaiting = false
  private devices = ''
  private toldNotes = 0

  constructor(
    private readonly job: ScheduledRun,
    private readonly options: WrapOptions,
  ) {
    const ignored = options.mode === 'detached' ? [] : inheritedIgnores()
    for (const signal of INTERRUPTS)
      process.on(signal, () => ignored.includes(signal) || this.interrupt(signal))
  }

  /** The first attempt, once it may start. Null if it never will. */
  async first(): Promise<WrappedRun | null> {
    noteProcesses(this.job.folder, undefined)
    const judge = formatCommand([...lastingCommand(SCRIPTS.cli), 'outcome'])
    const devices = await this.wait('sw_wait_for_turn', this.job.schedule.gpus, judge)
    this.devices = devices ?? ''
    return devices === null ? null : this.attemptWith([])
  }

  /** The next attempt, once its pause is over. Null if there is to be none. */
  async after({ outcome, pid }: Attempt): Promise<WrappedRun | null> {
    const { schedule } = this.job
    const isFinal = FINAL_STATUSES.includes(outcome.status) || this.wasSignalled || this.isStopped
    if (schedule.retries === 0 || isFinal) return null
    const words = [
      schedule.retries,
      outcome.status,
      pid!,
      this.devices,
      needsCheckpoint(schedule) ? 1 : '',
    ]
    const checkpoint = await this.wait('sw_wait_for_retry', ...words)
    if (checkpoint === null) return null
    const added = checkpoint === '' && needsCheckpoint(schedule) ? [] : schedule.resumeWith
    const next = this.attemptWith(
      added.map((word) => word.split(CHECKPOINT_FIELD).join(checkpoint)),
    )
    return { ...next, env: { ...next.env, STEPWATCH_CHECKPOINT: checkpoint } }
  }

  private get isStopped(): boolean {
    return this.read(RUN_FILES.stop) !== ''
  }

  private attemptWith(added: string[]): WrappedRun {
    const { job, devices } = this
    // CUDA numbers GPUs as the driver does only in this order.
    const chosen = devices && { CUDA_VISIBLE_DEVICES: devices, CUDA_DEVICE_ORDER: 'PCI_BUS_ID' }
    return { ...job, command: [...job.command, ...added], env: { ...job.env, ...chosen } }
  }

  /** While the command runs, the signal is its own to act on. */
  private interrupt(signal: (typeof INTERRUPTS)[number]): void {
    this.wasSignalled = true
    if (!this.isWaiting) return
    this.interruption = { status: 128 + constants.signals[signal], signal, problem: null }
    try {
      writeFileSync(join(this.job.folder, RUN_FILES.stop), `${DEFAULT_GRACE_SECONDS}\n`)
    } catch {
      // The script ends with this process.
      process.exit(this.interruption.status)
    }
  }

  /** Returns what follows the function's `go`, or null if it gave none. */
  private async wait(...words: (string | number)[]): Promise<string | null> {
    const { folder, cwd, env, home } = this.job
    const script = join(folder, RUN_FILES.scheduleScript)
    const child = spawnClean('/bin/sh', [script, folder, process.pid, ...words].map(String), {
      cwd,
      env: {
        ...process.env,
        ...AS_NODE,
        CUDA_VISIBLE_DEVICES: env.CUDA_VISIBLE_DEVICES,
        STEPWATCH_HOME: process.env.STEPWATCH_HOME && home,
        STEPWATCH_RUN_ID: undefined,
      },
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    }).on('error', () => {})

    let answer: string | null = null
    this.isWaiting = true
    for await (const line of createInterface(child.stdout!)) {
      if (line.startsWith('go ')) answer = line.slice('go '.length)
      else this.tellNews(true)
    }
    this.isWaiting = false
    this.tellNews(false)
    return this.interruption ? null : answer
  }

  private tellNews(isWaiting: boolean): void {
    const { notes, waitingFor, refusal } = parseEvents(
      this.read(RUN_FILES.events),
      this.job.schedule,
    )
    const news = notes.slice(this.toldNotes)
    this.toldNotes = notes.length
    const standing = isWaiting ? waitingFor : refusal
    for (const text of standing ? [...news, `${standing}.`] : news) this.options.onNews(text)
    if (isWaiting) this.options.onStart()
  }

  private read(name: string): string {
    try {
      return readFileSync(join(this.job.folder, name), 'utf8')
    } catch {
      return ''
    }
  }
}
