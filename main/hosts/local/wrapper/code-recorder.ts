// Records the run's code and environment beside the command, so that its start waits for nothing.
import { renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { setTimeout as pause } from 'node:timers/promises'
import { maskText } from '../../../model/secrets/masking'
import { CODE_FUNCTIONS, diffBytes } from '../../code/scripts'
import { RUN_FILES } from '../../run-folder'
import { nameOfProcess } from '../processes'
import { spawnClean } from '../spawn-clean'

/** A command that ends at once waits this long for its record. */
const FINISH_MS = 2000

export interface CodeSetting {
  folder: string
  command: string[]
  cwd: string
  env: NodeJS.ProcessEnv
  recordsCode: boolean
}

export class CodeRecorder {
  private readonly git: Promise<void>
  private environment: Promise<void> = Promise.resolve()
  private hasSeenPython: boolean

  constructor(
    private readonly job: CodeSetting,
    pid: number,
  ) {
    this.hasSeenPython = !job.recordsCode
    this.git = this.record(RUN_FILES.code, 'sw_record_git', [String(diffBytes(job.recordsCode))])
    if (job.recordsCode) this.recordEnvironment(pid)
  }

  /** A shell script or `uv run` starts its Python later, and perhaps in another environment. */
  noteProcesses(pids: number[]): void {
    const python =
      !this.hasSeenPython && pids.find((pid) => /^(python|pt_)/.test(nameOfProcess(pid)))
    if (!python) return
    this.hasSeenPython = true
    this.recordEnvironment(python)
  }

  async finish(): Promise<void> {
    const all = Promise.all([this.git, this.environment])
    await Promise.race([all, pause(FINISH_MS, null, { ref: false })])
  }

  private recordEnvironment(pid: number): void {
    const words = [String(pid), this.job.command[0]!]
    this.environment = this.environment.then(() =>
      this.record(RUN_FILES.environment, 'sw_record_environment', words),
    )
  }

  /** A failure leaves the run without that part of its record. */
  private async record(name: string, action: string, words: string[]): Promise<void> {
    const { folder, cwd, env } = this.job
    if (process.platform === 'win32') return
    try {
      const script = spawnClean(
        '/bin/sh',
        ['-c', `${CODE_FUNCTIONS}\n${action} "$@"`, 'sh', ...words],
        {
          cwd,
          // It is no part of the run, so stopping the run need not wait for it.
          env: { ...env, STEPWATCH_RUN_ID: undefined },
          detached: true,
          stdio: ['ignore', 'pipe', 'ignore'],
        },
      ).on('error', () => {})
      const path = join(folder, name)
      writeFileSync(`${path}.part`, maskText(await text(script.stdout!)))
      renameSync(`${path}.part`, path)
    } catch {
      return
    }
  }
}
