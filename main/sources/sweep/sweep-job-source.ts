import type { Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import type { Observation, ProcessState } from '../../model/run'
import type { Stream } from '../../model/stream'
import { LaunchedSource } from '../launched/launched-source'
import type { Source, SourceSnapshot } from '../source'
import { JobFiles } from './job-files'
import { sweepIndexOf, type SweepIndex, type SweepJob } from './sweep-index'

const OVERRIDE = /(?:[^\s'"[{]|'[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\})+/g

/** The command that would run this job alone. */
function commandOf(sweep: string[], { overrides }: SweepJob): string[] {
  const own = overrides.match(OVERRIDE) ?? []
  const nameOf = (word: string) => /^[+~]*([\w.@/-]+)=/.exec(word)?.[1]
  const names = new Set(own.map(nameOf))
  const script = sweep.findIndex((word) => word.endsWith('.py'))
  const isSweepFlag = (word: string, at: number) =>
    word === '--multirun' || (word === '-m' && at > Math.max(1, script))
  // In a line for a shell, the job's part cannot be told from the rest.
  if (sweep.some((word) => /\s/.test(word) && /-m\b|--multirun/.test(word))) return sweep
  const kept = sweep.filter(
    (word, at) => !isSweepFlag(word, at) && !(nameOf(word) && names.has(nameOf(word))),
  )
  return [...kept, ...own]
}

/** One job of a launched sweep. Its process is the sweep's, so stopping it stops them all. */
export class SweepJobSource implements Source {
  readonly files: JobFiles
  private readonly launched: LaunchedSource
  private readonly index: SweepIndex
  private readonly log: string
  private known: Stream[] = []

  constructor(
    host: Host,
    runFolder: string,
    private readonly section: string,
  ) {
    this.log = host.paths.join(runFolder, RUN_FILES.log)
    this.launched = new LaunchedSource(host, runFolder)
    this.index = sweepIndexOf(host, this.log)
    const cursor = () => this.known.find(({ path }) => path === this.log)?.file
    this.files = new JobFiles(host, runFolder, section, cursor)
  }

  async look(known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    this.known = known
    const { observation: sweep, marks } = await this.launched.look(known, previous)
    await this.files.update()
    const job = this.index.jobs[Number(this.section)]
    if (!job || !sweep.launch) return { observation: { ...previous, canStop: false }, streams: [] }

    const isClosed = this.index.isClosed(this.section)
    const process = this.processOf(job, sweep.process, isClosed)
    const observation: Observation = {
      ...sweep,
      // The sweep as a whole waits, is retried and is told of.
      schedule: undefined,
      alertFolder: undefined,
      process,
      writer: process ? undefined : { kind: 'gone', lastWrite: 0 },
      canStop: !isClosed,
      stopRequested: sweep.stopRequested && !isClosed,
      startedAt: this.files.startedAt ?? sweep.startedAt,
      launch: { ...sweep.launch, command: commandOf(sweep.launch.command, job) },
    }
    return { observation, streams: [], marks, mayHaveMore: sweep.process?.kind === 'alive' }
  }

  stop(...request: Parameters<Source['stop']>): Promise<void> {
    return this.launched.stop(...request)
  }

  /**
   * Hydra goes on after a job that fails, and at the end reports only the first of them. So a job's
   * outcome is known if the sweep succeeded, if it is that first one, or if it came before it.
   */
  private processOf(
    job: SweepJob,
    sweep: ProcessState | null,
    isClosed: boolean,
  ): ProcessState | null {
    const { jobs } = this.index
    const firstFailed = jobs.findIndex(({ hasFailed }) => hasFailed)
    if (sweep?.kind !== 'exited') return isClosed ? null : sweep
    const time = isClosed ? this.files.endedAt : sweep.time
    if (job.hasFailed || sweep.status === 0 || (!isClosed && firstFailed < 0))
      return { ...sweep, time }
    return jobs.indexOf(job) < firstFailed ? { ...sweep, time, status: 0, signal: null } : null
  }
}
