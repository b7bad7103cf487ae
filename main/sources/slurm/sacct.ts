// The outcome of jobs that have left the controller, where the site has accounting.
import { isLive } from '@shared/model'
import { HostUnreachable, NOT_FOUND_STATUS, type Host } from '../../hosts/host'
import { cancellationOf } from './cancellation'
import { newSeparator, readTable, runSlurm } from './commands'
import { attemptsBefore } from './requeues'
import { joinComponents, type Listing } from './slurm-job'
import { meaningOf } from './states'
import { exitStatusOf, gpuFacts, secondsOf, textOf, timeOf, unfold } from './values'

const COLUMNS = [
  'JobID',
  'JobIDRaw',
  'JobName',
  'User',
  'UID',
  'ExitCode',
  'Submit',
  'Start',
  'End',
  'Timelimit',
  'NodeList',
  'AllocTRES',
  'WorkDir',
  'StdOut',
  'StdErr',
  'State',
] as const
const COLUMNS_BEFORE_24_05 = COLUMNS.filter((column) => !column.startsWith('Std'))
const ENDS_AN_ATTEMPT = /^(REQUEUED|PREEMPTED|NODE_FAIL)$/

type Row = Record<(typeof COLUMNS)[number], string>

function listingOf(row: Row, id: string): Listing {
  // It may be "CANCELLED by 1001".
  const meaning = meaningOf(row.State.split(' ')[0]!)
  const nodes = textOf(row.NodeList)
  const stdout = textOf(row.StdOut)
  return {
    id,
    name: row.JobName,
    ...meaning,
    ...cancellationOf(row.State, row.UID),
    exitStatus: nodes && !isLive(meaning.runState) ? exitStatusOf(row.ExitCode) : null,
    submittedAt: timeOf(row.Submit),
    expectedStart: null,
    startedAt: nodes ? timeOf(row.Start) : null,
    endedAt: timeOf(row.End),
    limitSeconds: secondsOf(row.Timelimit),
    nodes,
    restarts: 0,
    facts: gpuFacts([[row.AllocTRES, 1]]),
    url: null,
    output: {
      number: row.JobIDRaw,
      user: row.User,
      workDir: textOf(row.WorkDir),
      batchHost: null,
      patterns: stdout ? [stdout, textOf(row.StdErr) ?? stdout] : null,
    },
  }
}

/** Records of one id are the attempts of one job, or else jobs that had the id in turn. */
function latestOfEach(records: Listing[]): Listing[] {
  const latest = new Map<string, Listing>()
  for (const record of records.toSorted((a, b) => (a.submittedAt ?? 0) - (b.submittedAt ?? 0))) {
    const before = latest.get(record.id)
    if (before && ENDS_AN_ATTEMPT.test(before.state)) {
      record.restarts = before.restarts + 1
      record.earlier = attemptsBefore(record, before)
    }
    latest.set(record.id, record)
  }
  return [...latest.values()]
}

export class Accounting {
  private columns: readonly (keyof Row)[] = COLUMNS
  private isAbsent = false

  /** Empty at a site without accounting, and null if sacct fails just now. */
  async ask(host: Host, ids: string[]): Promise<Listing[] | null> {
    if (ids.length === 0 || this.isAbsent) return []
    const { columns } = this
    const separator = newSeparator()
    // The tasks of an array come with its id, which keeps the command short.
    const jobs = new Set(ids.map((id) => parseInt(id)))
    const result = await runSlurm(host, 'sacct', [
      '--noheader',
      '--allocations',
      '--duplicates',
      '--parsable2',
      `--delimiter=${separator}`,
      `--format=${columns.join(',')}`,
      `--jobs=${[...jobs].join(',')}`,
    ]).catch((error: unknown) => {
      if (error instanceof HostUnreachable) throw error
      return null
    })
    if (!result) return null
    if (columns === COLUMNS && /Invalid field/i.test(result.stderr)) {
      this.columns = COLUMNS_BEFORE_24_05
      return this.ask(host, ids)
    }
    this.isAbsent = result.status === NOT_FOUND_STATUS || /storage is disabled/.test(result.stderr)
    if (result.status !== 0) return this.isAbsent ? [] : null
    const records = readTable(result.stdout, separator, columns).flatMap((row) =>
      unfold(row.JobID).map((id) => listingOf(row, id)),
    )
    return joinComponents(latestOfEach(records))
  }
}
