import { UsageError } from '@shared/errors'
import type { SchedulerType } from '../source-type'

/** Slurm goes by the name of its login host. */
export const slurm: SchedulerType = {
  kind: 'slurm',
  location: 'job',
  files: 'host',
  sharesFiles: true,
  placeHeading: 'Nodes',
  accepts: (name) => !name.includes(':'),
  sourceOf: (host, id) => `slurm:${host}/${id}`,

  /** `slurm:HOST[/JOB]` */
  parse(source) {
    const [, host, id] = /^slurm:([^/]*)(?:\/(.*))?$/.exec(source) ?? []
    if (host === '')
      throw new UsageError('Write slurm:HOST or slurm:HOST/JOB. This machine is slurm:local.')
    return host ? { scheduler: host, id: id || null } : null
  },

  async openScheduler(name, { hosts, keepsFollowing }) {
    const { SlurmScheduler } = await import('./slurm-scheduler')
    // A host that is saved anew gets another connection, so it is looked up each time.
    return new SlurmScheduler(() => hosts.get(name), keepsFollowing)
  },
}
