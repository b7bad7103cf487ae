// Runs a long-lived program inside a running job, where it sees the job's own GPUs.
import type { GpuRequest } from './slurm-job'

const REFUSAL =
  /^srun: error: .*(?:permission denied|not permitted|step limit reached|disabled|not allowed).*$/im

/** Of a list such as `gpu[01-04,07],big1`. */
export function nodesOf(list: string): string[] {
  const numbersIn = (range: string) => {
    const [first = '', last = first] = range.split('-')
    const count = Number(last) - Number(first) + 1
    return Array.from({ length: count }, (_, at) =>
      String(Number(first) + at).padStart(first.length, '0'),
    )
  }
  const namesOf = (pattern: string): string[] => {
    const [, before, ranges, after] = /^(.*?)\[(.*?)\](.*)$/.exec(pattern) ?? []
    if (ranges === undefined) return [pattern]
    return ranges
      .split(',')
      .flatMap(numbersIn)
      .flatMap((number) => namesOf(before + number + after))
  }
  return list.split(/,(?![^[]*\])/).flatMap(namesOf)
}

export const countNodes = (list: string): number => nodesOf(list).length

/**
 * Why a step would harm the job, going by `srun --version`, or null. Before 22.05, even one with
 * `--overlap` holds CPUs and GPUs, and can keep the job's own srun waiting.
 */
export function objectionTo(versionText: string): string | null {
  const [, year, month] = /^slurm\S* (\d+)\.(\d+)/m.exec(versionText) ?? []
  if (year === undefined)
    return "Slurm's version is unknown, and before 22.05 that could block the job."
  if (Number(year) * 100 + Number(month) >= 2205) return null
  return `On Slurm ${year}.${month} that could block the job. It is safe from 22.05 on.`
}

/**
 * A step inherits the job's request for GPUs. Of `--gpus-per-task`, it gets all only with as many
 * tasks as the job has. Of `--gpus`, Slurm 22.05 gives it one on each node but the last, so it asks
 * for an even share.
 */
function shapeOf(nodeCount: number, request: GpuRequest | undefined): string[] {
  // Only a node's first task stays, and the site's WaitTime must not end it with the others.
  if (request?.per === 'task') return [`--ntasks=${request.tasks}`, '--wait=0']
  const share = request && nodeCount > 1 ? request.gpus / nodeCount : NaN
  const gpus = Number.isInteger(share) ? [`--gpus-per-node=${share}`] : []
  return [`--ntasks=${nodeCount}`, '--ntasks-per-node=1', ...gpus]
}

/** At least one task on each node. Each line of output starts with the task's rank and a colon. */
export function onEachNode(
  jobNumber: string,
  nodeCount: number,
  request: GpuRequest | undefined,
  command: string[],
): string[] {
  return [
    'srun',
    `--jobid=${jobNumber}`,
    '--overlap',
    `--nodes=${nodeCount}`,
    ...shapeOf(nodeCount, request),
    '--job-name=stepwatch',
    '--label',
    '--mpi=none',
    '--immediate=60',
    '--',
    ...command,
  ]
}

/** Null if srun failed for another reason than the site's rules, such as the job's end. */
export function refusalIn(stderr: string): string | null {
  const line = REFUSAL.exec(stderr)?.[0]
  return line ? `The site forbids running a program on the job's nodes (${line}).` : null
}
