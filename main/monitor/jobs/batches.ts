// What a tracking file does to a scheduler's batches, and what its jobs' runs are called.
import type { Tracking } from '@shared/jobs'
import type { KnownJob } from '../../catalog/jobs'

/** Without the namespace, and a Hub's id in its usual short form. */
const shortId = (id: string) =>
  id
    .split('/')
    .at(-1)!
    .replace(/^([\da-f]{12})[\da-f]+$/, '$1')

/** A job's name by itself, and the longer one that tells it from others of that name. */
export function namesOfJob({ id, name }: KnownJob, tracking: Tracking | null): [string, string] {
  const { task, seed, name: stated } = tracking?.settings ?? {}
  const tracked = stated ?? (task == null || seed == null ? task : `${task}-seed${seed}`)
  if (tracked != null) return [String(tracked), `${tracked}-${shortId(id)}`]
  const own = name && name !== id ? `${name}-${shortId(id)}` : id
  return [own, own]
}

/** The name of each job's run, by the job's id. */
export function nameRuns(
  jobs: KnownJob[],
  trackingOf: (job: KnownJob) => Tracking | null,
): Map<string, string> {
  const names = jobs.map((job) => [job.id, ...namesOfJob(job, trackingOf(job))] as const)
  const counts = new Map<string, number>()
  for (const [, plain] of names) counts.set(plain, (counts.get(plain) ?? 0) + 1)
  return new Map(names.map(([id, plain, long]) => [id, counts.get(plain) === 1 ? plain : long]))
}

/**
 * Many tracking files have the same name. One that shares a job with a batch is its new version; any
 * other starts a batch of its own, unless the name stands only for jobs that never existed.
 */
export function batchNameFor(
  file: string,
  ids: Set<string>,
  tracked: Map<string, Tracking>,
  exists: (id: string) => boolean,
): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? file : `${file} (${number})`
    const own = [...tracked].filter(([, { batch }]) => batch === name).map(([id]) => id)
    if (own.some((id) => ids.has(id)) || !own.some(exists)) return name
  }
}
