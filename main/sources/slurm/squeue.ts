// One call that tells everything about all of the user's jobs.
import { isLive } from '@shared/model'
import type { Host } from '../../hosts/host'
import { failureOf, newSeparator, readTable, runSlurm } from './commands'
import { joinComponents, type GpuRequest, type Listing } from './slurm-job'
import { meaningOf } from './states'
import { exitStatusOf, gpuFacts, secondsOf, textOf, timeOf, unfold } from './values'

const COLUMNS = [
  'JobArrayID',
  'JobID',
  'Name',
  'UserName',
  'Reason',
  'exit_code',
  'SubmitTime',
  'StartTime',
  'EndTime',
  'TimeLimit',
  'NodeList',
  'NumNodes',
  'NumTasks',
  'BatchFlag',
  'BatchHost',
  'RestartCnt',
  'tres-alloc',
  'tres-per-job',
  'tres-per-node',
  'tres-per-task',
  'WorkDir',
  'StdOut',
  'StdErr',
  'State',
] as const

type Row = Record<(typeof COLUMNS)[number], string> & { SLUID?: string }

function patternsOf(row: Row, id: string): string[] {
  if (row.BatchFlag === '0') return []
  const byDefault = id.includes('_') ? 'slurm-%A_%a.out' : 'slurm-%j.out'
  // Up to 23.11, squeue makes up this name where none was given, also for the tasks of an array.
  const madeUp = `${row.WorkDir}/slurm-${row.JobID}.out`
  const stdout = textOf(row.StdOut) ?? byDefault
  return [stdout, textOf(row.StdErr) ?? stdout].map((one) => (one === madeUp ? byDefault : one))
}

function gpuRequestOf(row: Row): GpuRequest | undefined {
  const gpusIn = (resources: string) => Number(gpuFacts([[resources, 1]]).gpus ?? 0)
  if (gpusIn(row['tres-per-node']) > 0) return undefined
  const tasks = parseInt(row.NumTasks)
  if (gpusIn(row['tres-per-task']) > 0 && tasks > 0) return { per: 'task', tasks }
  const gpus = gpusIn(row['tres-per-job'])
  return gpus > 0 ? { per: 'job', gpus } : undefined
}

function listingOf(row: Row, id: string): Listing {
  const meaning = meaningOf(row.State)
  const isWaiting = meaning.runState === 'queued'
  const hasEnded = !isLive(meaning.runState)
  const nodes = isWaiting ? null : textOf(row.NodeList)
  // A job that was cancelled while it waited has a start time, but no nodes.
  const hasRun = nodes !== null
  const isReasonTelling = isWaiting || (row.State === 'FAILED' && row.Reason !== 'NonZeroExitCode')
  return {
    id,
    name: row.Name,
    ...meaning,
    reason: isReasonTelling ? textOf(row.Reason) : meaning.reason,
    exitStatus: hasEnded && hasRun ? exitStatusOf(row.exit_code) : null,
    submittedAt: timeOf(row.SubmitTime),
    expectedStart: isWaiting ? timeOf(row.StartTime) : null,
    startedAt: hasRun ? timeOf(row.StartTime) : null,
    endedAt: hasEnded ? timeOf(row.EndTime) : null,
    limitSeconds: secondsOf(row.TimeLimit),
    nodes,
    restarts: Number(row.RestartCnt) || 0,
    facts: gpuFacts([
      [row['tres-alloc'], 1],
      [row['tres-per-job'], 1],
      [row['tres-per-node'], parseInt(row.NumNodes) || 1],
      [row['tres-per-task'], parseInt(row.NumTasks) || 1],
    ]),
    url: null,
    output: {
      number: row.JobID,
      sluid: textOf(row.SLUID) ?? undefined,
      gpuRequest: gpuRequestOf(row),
      user: row.UserName,
      workDir: textOf(row.WorkDir),
      batchHost: textOf(row.BatchHost),
      patterns: patternsOf(row, id),
    },
  }
}

async function askTable(host: Host, columns: readonly (keyof Row)[]): Promise<Row[]> {
  const separator = newSeparator()
  // A width of 0 cuts nothing.
  const format = columns.map((column) => `${column}:0`).join(`${separator},`)
  const words = ['--me', '--noheader', '--all', '--array', '--states=all', `--Format=${format}`]
  const result = await runSlurm(host, 'squeue', words)
  const rows = result.status === 0 ? readTable(result.stdout, separator, columns) : []
  if (result.status !== 0 || (rows.length === 0 && /\berror:/.test(result.stderr)))
    throw failureOf(host, 'squeue', result)
  return rows
}

export async function askQueue(host: Host): Promise<Listing[]> {
  let rows = await askTable(host, COLUMNS)
  // Before 25.11 squeue refuses this column, and `%S` means nothing.
  if (rows.some(({ StdOut, StdErr }) => /%\d*S/.test(`${StdOut} ${StdErr}`)))
    rows = await askTable(host, ['SLUID', ...COLUMNS]).catch(() => rows)
  return joinComponents(
    rows.flatMap((row) => unfold(row.JobArrayID).map((id) => listingOf(row, id))),
  )
}
