import type { JobReport } from '@shared/jobs'
import type { KnownJob } from '../../catalog/jobs'
import { meaningOf, UNKNOWN } from './states'

/** How a job asked for its GPUs, unless by the node. */
export type GpuRequest = { per: 'task'; tasks: number } | { per: 'job'; gpus: number }

/** What Slurm tells of where a job runs and writes. */
export interface Output {
  /** Each task of an array has a number of its own. */
  number: string
  /** The id that `%S` stands for, from Slurm 25.11 on. Each attempt has its own. */
  sluid?: string
  gpuRequest?: GpuRequest
  user: string
  workDir: string | null
  batchHost: string | null
  /** Of stdout and stderr, with their `%` letters. Null where Slurm does not tell. */
  patterns: string[] | null
}

/** One job, as squeue or sacct lists it. */
export interface Listing extends JobReport {
  output: Output
}

export interface SlurmDetails {
  /** The job id that srun takes. Each task of an array has its own. */
  number?: string
  gpuRequest?: GpuRequest
  workDir: string | null
  /** Noted while the job is live, since few versions of sacct know them. */
  logs: string[]
  /** Those of them that hold only stderr. */
  errorLogs: string[]
  /** For logs whose names are not certain until they exist. */
  soughtLogs: { folder: string; name: string }[]
  isInQueue: boolean
  /** By our clock, when it was first seen to have ended. */
  endSeenAt: number | null
  /** How many more times sacct may be asked for its outcome. */
  questionsLeft: number
}

export type SlurmJob = KnownJob<SlurmDetails>

export function unknownJob(id: string): Listing {
  return {
    id,
    name: '',
    ...meaningOf(UNKNOWN),
    exitStatus: null,
    submittedAt: null,
    expectedStart: null,
    startedAt: null,
    endedAt: null,
    limitSeconds: null,
    nodes: null,
    restarts: 0,
    facts: {},
    url: null,
    output: { number: id, user: '', workDir: null, batchHost: null, patterns: null },
  }
}

/** An array's id stands for all its tasks, and a heterogeneous job's component for the whole job. */
export function isMeantBy(reference: string, id: string): boolean {
  return id === reference.replace(/\+\d+$/, '') || id.startsWith(`${reference}_`)
}

/** The components of a heterogeneous job share one script and one log, so they are one job. */
export function joinComponents(listings: Listing[]): Listing[] {
  return listings.flatMap((listing) => {
    const [id, offset] = listing.id.split('+') as [string, string?]
    if (offset !== '0') return offset ? [] : [listing]
    const parts = new Map(
      listings.filter((one) => one.id.startsWith(`${id}+`)).map((one) => [one.id, one]),
    )
    const facts = [...parts.values()].map((part) => part.facts)
    const gpus = facts.reduce((sum, one) => sum + Number(one.gpus ?? 0), 0)
    const [gpu, otherType] = new Set(facts.flatMap((one) => one.gpu ?? []))
    const nodes = new Set([...parts.values()].flatMap((part) => part.nodes ?? []))
    return {
      ...listing,
      id,
      nodes: [...nodes].join(',') || null,
      facts: { ...(gpus > 0 && { gpus }), ...(gpu && !otherType && { gpu }) },
    }
  })
}
