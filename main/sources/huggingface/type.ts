import { join } from 'node:path'
import { UsageError } from '@shared/errors'
import { HUB } from '@shared/jobs'
import type { SchedulerType } from '../source-type'

export const huggingFace: SchedulerType = {
  kind: 'hf',
  location: 'job',
  files: 'copies',
  placeHeading: 'Hardware',
  copyOf: ({ path }, home) => join(home.spools, path),
  sourceOf: (_, id) => `hf:${id}`,

  accepts(name) {
    if (name.startsWith(`${HUB}:`))
      throw new UsageError(`Write ${HUB}. For an organization's jobs, set HF_NAMESPACE.`)
    return name === HUB
  },

  /** `hf:[NAMESPACE/]JOB`, or the address of a job's page. */
  parse(source) {
    const [, id] =
      /^hf:(.*)$/.exec(source) ?? /^https?:\/\/[^/]+\/jobs\/([^/?#]+\/[^/?#]+)/.exec(source) ?? []
    return id === undefined ? null : { scheduler: HUB, id: id || null }
  },

  openScheduler: async (_, { home }) => new (await import('./hub-scheduler')).HubScheduler(home),
}
