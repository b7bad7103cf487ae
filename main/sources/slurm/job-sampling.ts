// Keeps one step going in a running job, which samples every node into a file on the login host.
import { messageOf } from '@shared/errors'
import { startDetachedScript } from '../../hosts/detach'
import { JOB_NODE_SCRIPT, JOB_STEP_SCRIPT } from '../../hosts/gpu/scripts'
import { HostUnreachable, readSmallFile, type Host } from '../../hosts/host'
import { RUN_FILES } from '../../hosts/run-folder'
import { SYSTEM_LANE, type StreamSpec } from '../../model/stream'
import { runSlurm } from './commands'
import { countNodes, objectionTo, onEachNode, refusalIn } from './node-step'
import type { SlurmJob } from './slurm-job'

/** How often the file `wanted` is written. The step ends after 45 s without it. */
const RENEW_MS = 5000
/** A job has a limited number of steps, so a step that fails is not tried for ever. */
const MAX_FAILURES = 3
/** The wait before a step is started again. If it ended with its job, squeue shows that by then. */
const REST_MS = 60_000
/**
 * A live step deletes `wanted`. If the file is still there this many times, the step was killed, as
 * by a reboot.
 */
const MAX_MISSED_RENEWALS = 6

export async function samplingFolderOf(host: Host, { locator }: SlurmJob): Promise<string> {
  return host.paths.join(await host.dataFolder(), 'jobs', locator.path.replace(/[^\w.-]/g, '-'))
}

/** Empty if Slurm does not say. A step that joins a running job is not told it. */
async function clusterOf(host: Host): Promise<string> {
  const { stdout } = await runSlurm(host, 'scontrol', ['show', 'config'])
  return /^ClusterName\s*= (\S+)/m.exec(stdout)?.[1] ?? ''
}

export class JobSampling {
  /** Why the job is not sampled. */
  note: string | undefined
  streams: StreamSpec[] = []
  private dueAt = -Infinity
  private missedRenewals = 0
  private hasStarted = false
  private failures = 0
  private isKnownSafe = false
  /** Set once Slurm has refused the GPUs asked for, as when they lie unevenly on the nodes. */
  private inheritsGpus = false

  constructor(private readonly host: () => Host) {}

  /**
   * Returns at once, so that the job's log never waits for it. A job without GPUs is sampled only if
   * its pids are needed to tell its files from another job's.
   */
  keepUp(job: SlurmJob, needsPids: boolean): void {
    const isWanted = job.state === 'RUNNING' && (Number(job.facts.gpus) > 0 || needsPids)
    if (!isWanted) this.hasStarted = false
    if (!isWanted || performance.now() < this.dueAt || this.failures >= MAX_FAILURES) return
    this.dueAt = Infinity
    void this.renew(job)
      .catch((error: unknown) => {
        if (error instanceof HostUnreachable) return RENEW_MS
        this.fail(messageOf(error))
        return REST_MS
      })
      .then((waitMs) => (this.dueAt = performance.now() + waitMs))
  }

  /** Returns how long to wait until the next time. */
  private async renew(job: SlurmJob): Promise<number> {
    const host = this.host()
    if (!this.isKnownSafe) {
      const objection = objectionTo((await runSlurm(host, 'srun', ['--version'])).stdout)
      if (objection) return this.giveUp(objection)
      this.isKnownSafe = true
    }
    const folder = await samplingFolderOf(host, job)
    const file = (entry: string) => host.paths.join(folder, entry)
    const [samples, ended, wanted] = await Promise.all(
      [RUN_FILES.samples, 'ended', 'wanted'].map((entry) => host.stat(file(entry))),
    )
    const path = file(RUN_FILES.samples)
    if (samples)
      this.streams = [{ path, format: 'samples', keepsText: false, lane: SYSTEM_LANE, split: null }]

    if (ended) {
      const errors = (await readSmallFile(host, file('errors'))) ?? ''
      const refusal = refusalIn(errors)
      if (refusal) return this.giveUp(refusal)
      if (this.hasStarted) {
        if (/\bgres\b/i.test(errors)) {
          this.inheritsGpus = true
          this.note = "Slurm may show the sampler only some of the job's GPUs."
        }
        if (errors.trim() !== '') this.fail(errors.trim().split('\n')[0]!)
        this.hasStarted = false
        return REST_MS
      }
    }
    this.missedRenewals = wanted ? this.missedRenewals + 1 : 0
    if (!this.hasStarted || this.missedRenewals >= MAX_MISSED_RENEWALS)
      await this.start(host, job, folder)
    await host.write(file('wanted'), '')
    return RENEW_MS
  }

  private giveUp(reason: string): number {
    this.note = `GPUs are not sampled. ${reason}`
    this.failures = MAX_FAILURES
    return REST_MS
  }

  private fail(reason: string): void {
    if (++this.failures >= MAX_FAILURES) this.note = `GPUs are not sampled: ${reason}`
  }

  /** If a step is running already, it keeps the lock and the new one exits. */
  private async start(host: Host, { id, nodes, details }: SlurmJob, folder: string): Promise<void> {
    const number = details.number ?? id
    const count = countNodes(nodes ?? '')
    const script = ['sh', '-c', JOB_NODE_SCRIPT, 'stepwatch-node']
    const words = [...script, number, String(count), details.workDir ?? '', await clusterOf(host)]
    const request = this.inheritsGpus ? undefined : details.gpuRequest
    const step = onEachNode(number, count, request, ['env', '-u', 'SLURM_JOB_ID', ...words])
    // If Stepwatch itself runs in an allocation, these variables would change the step.
    const unset = ['SRUN_', 'SLURM_GPU', 'SLURM_GRES', 'SLURM_TRES_', 'SLURM_NTASKS']
    await startDetachedScript(host, JOB_STEP_SCRIPT, [folder, ...step], unset)
    this.hasStarted = true
    this.missedRenewals = 0
  }
}
