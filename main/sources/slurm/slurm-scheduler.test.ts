import { appendFileSync, chmodSync, readFileSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { range, stepLines, Workspace } from '../../testing/workspace'
import { JobSampling } from './job-sampling'

const NOW = Math.floor(Date.now() / 1000)
const NO_ACCOUNTS = { error: 'Slurm accounting storage is disabled' }

class Site extends Workspace {
  constructor() {
    super()
    for (const program of ['squeue', 'sacct']) {
      const script = join(__dirname, 'testing/scripted-slurm.cjs')
      const line = `exec '${process.execPath}' '${script}' '${this.folder}' ${program} "$@"`
      chmodSync(this.write(`bin/${program}`, `#!/bin/sh\n${line}\n`), 0o755)
    }
    vi.stubEnv('PATH', this.path('bin'))
    onTestFinished(() => void vi.unstubAllEnvs())
    this.answer('squeue', {})
    this.answer('sacct', NO_ACCOUNTS)
  }

  answer(program, answer) {
    this.write(`${program}.json`, JSON.stringify(answer))
  }

  calls(program) {
    return readFileSync(this.path('calls'), 'utf8').split(program).length - 1
  }

  row(id, State, rest = {}) {
    const times = { SubmitTime: NOW - 60, Submit: NOW - 60, StartTime: NOW - 50, Start: NOW - 50 }
    const names = { JobArrayID: id, JobID: id, JobIDRaw: id, Name: 'job', JobName: 'job' }
    return { ...names, ...times, NodeList: 'n[1,3]', WorkDir: this.folder, State, ...rest }
  }

  /** Asks a queue that holds these rows, and reads every run. */
  async poll(...rows) {
    this.answer('squeue', { rows })
    await this.ask('jobs.watch', { scheduler: 'local' })
    await this.ask('runs.refresh')
    return (await this.ask('jobs.list'))[0].jobs
  }
}

describe.skipIf(process.platform === 'win32')('Slurm', () => {
  test('sacct before 24.05 tells the endings apart', async () => {
    const site = new Site()
    const states = ['TIMEOUT', 'OUT_OF_MEMORY', 'PREEMPTED', 'NODE_FAIL', 'CANCELLED by 1060117793']
    await site.poll(...states.map((_, id) => site.row(id + 1, 'RUNNING')))
    const rows = states.map((state, id) => site.row(id + 1, state, { ExitCode: '0:0', End: NOW }))
    site.answer('sacct', { rows, lacks: ['StdOut'] })
    const endings = ['time_limit', 'host_oom', 'preempted', 'node_failure', 'cancelled']
    expect((await site.poll()).map(({ ending }) => ending)).toEqual(endings)
    await site.poll()
    expect(site.calls('sacct')).toBe(2)
  })

  test("a cancel by somebody else is told from the owner's, once the accounts have it", async () => {
    const site = new Site()
    const states = ['CANCELLED by 1001', 'CANCELLED by 0', 'CANCELLED by 77', 'CANCELLED']
    const inQueue = (state) => states.map((_, id) => site.row(id + 1, state))
    site.write('slurm-2.out', 'error: *** JOB 2 ON n1 CANCELLED AT 2030-01-01T00:00:00 ***\n')
    await site.poll(...inQueue('RUNNING'))
    const rows = states.map((state, id) => site.row(id + 1, state, { UID: 1001 }))
    site.answer('sacct', { rows })
    await site.poll(...inQueue('CANCELLED'))
    const jobs = await site.poll(...inQueue('CANCELLED'))
    expect(jobs.map((job) => [job.cancelledByOthers, job.reason])).toEqual([
      [false, 'The job was cancelled'],
      [true, 'An administrator cancelled the job'],
      [true, 'Another user (uid 77) cancelled the job'],
      [true, 'Slurm cancelled the job'],
    ])
    expect(site.calls('sacct')).toBe(1)
  })

  test('a job that is no longer watched is unknown, not offline, until it is watched again', async () => {
    const site = new Site()
    site.write('slurm-1.out', stepLines(1, 3))
    const [{ run }] = await site.poll(site.row(1, 'RUNNING'))
    await site.ask('jobs.forget', { scheduler: 'local' })
    await site.ask('runs.refresh')
    const unwatched = await site.run(run)
    expect(unwatched).toMatchObject({ state: 'unknown', offline: false, step: 3 })
    expect(unwatched.warnings.join()).toContain('no longer watched')
    await site.poll(site.row(1, 'RUNNING'))
    expect(await site.run(run)).toMatchObject({ state: 'running', warnings: [], attempts: 1 })
  })

  test('accounts that are down are asked again, and the log speaks meanwhile', async () => {
    const site = new Site()
    site.write('slurm-1.out', `${stepLines(1, 3)}error: Detected 1 oom_kill event in 1.batch.\n`)
    await site.poll(site.row(1, 'RUNNING'))
    site.answer('sacct', { error: 'sacct: error: Problem talking to the database' })
    expect(await site.poll()).toMatchObject([{ state: 'UNKNOWN', ending: 'host_oom' }])
    site.answer('sacct', { rows: [site.row(1, 'OUT_OF_MEMORY', { ExitCode: '0:125' })] })
    expect(await site.poll()).toMatchObject([{ state: 'OUT_OF_MEMORY', exitStatus: null }])
  })

  test.each([[[]], [['StdOut']]])('an array that only sacct knows (lacking %j)', async (lacks) => {
    const site = new Site()
    site.write('logs/a|b-5_0.out', stepLines(1, 4))
    const task = { JobName: 'a|b', JobIDRaw: 6, StdOut: 'logs/%x-%A_%a.out', ExitCode: '0:0' }
    const rows = [
      site.row('5_0', 'REQUEUED', task),
      site.row('5_0', 'COMPLETED', { ...task, Submit: NOW - 30 }),
      site.row('5_[1-2%1]', 'CANCELLED by 7', { Start: 'None', NodeList: 'None assigned' }),
    ]
    site.answer('sacct', { rows, lacks })
    const runs = await site.addAll('slurm:local/5')
    expect(Object.fromEntries(runs.map((run) => [run.job.id, run]))).toMatchObject({
      '5_0': { state: 'succeeded', step: 4, attempts: 2 },
      '5_1': { state: 'cancelled', step: null },
      '5_2': { state: 'cancelled', step: null },
    })
  })

  test('tracked ids that nobody knows are unknown, and are asked about once', async () => {
    const site = new Site()
    site.answer('sacct', { rows: [] })
    const yaml = 'jobs:\n- job_id: 987654321\n- job_id: "none"'
    await site.ask('jobs.track', { scheduler: 'local', batch: 'b', yaml })
    const unknown = { state: 'UNKNOWN', run: null }
    expect(await site.poll()).toMatchObject([unknown, unknown])
    expect(site.calls('sacct')).toBe(1)
  })

  test('a tracking file replaces its earlier version, but not another file of its name', async () => {
    const site = new Site()
    await site.poll(...[1, 2, 3, 4].map((id) => site.row(id, 'RUNNING')))
    const track = (...ids) => {
      const entries = ids.map((id) => `- { job_id: ${id}, task: walk, seed: ${id % 3} }\n`)
      const yaml = `jobs:\n${entries.join('')}`
      return site.ask('jobs.track', { scheduler: 'local', batch: 'b', yaml })
    }
    await track(1, 2, 99)
    expect((await track(1, 3)).batch).toBe('b')
    const { jobs, batch } = await track(4)
    expect(batch).toBe('b (2)')
    const named = jobs.map(async (job) => [(await site.run(job.run)).name, job.tracking?.batch])
    expect(await Promise.all(named)).toEqual([
      ['walk-seed1-1', 'b'],
      ['job-2', undefined],
      ['walk-seed0', 'b'],
      ['walk-seed1-4', 'b (2)'],
    ])
  })

  test('a log without times that is first read halfway still warns of the limit', async () => {
    const site = new Site()
    const lines = (from, to) =>
      range(from, to)
        .map((step) => `step ${step}/100 loss 2\n`)
        .join('')
    site.write('slurm-1.out', lines(1, 25))
    site.write('slurm-2.out', lines(20, 25))
    const rows = [1, 2].map((id) => site.row(id, 'RUNNING', { TimeLimit: '2:00' }))
    const [fresh, resumed] = await site.poll(...rows)
    expect(fresh.overrunSeconds).toBeGreaterThan(75)
    expect(resumed.overrunSeconds).toBeNull()
  })

  test('a job that came and went between two questions is watched for an alert', async () => {
    const site = new Site()
    const [old] = await site.poll(site.row(1, 'FAILED'))
    await site.ask('runs.add', { source: 'slurm:local' })
    site.answer('squeue', { rows: [site.row(1, 'FAILED'), site.row(2, 'FAILED')] })
    site.monitor.catalog.database.run('UPDATE schedulers SET asked_at = 0')
    const followed = await site.ask('runs.followAdded', { searchesNow: true })
    const runs = followed.runs.map(({ id }) => id)
    const watched = site.monitor.catalog.alerts.watches().map(({ run }) => run)
    expect([runs.length, watched]).toEqual([2, runs.filter((run) => run !== old.run)])
  })

  test('an id that comes round is another run, though its log has the same path', async () => {
    const site = new Site()
    site.write('slurm-1.out', stepLines(1, 3))
    const [first] = await site.poll(site.row(1, 'RUNNING'))
    site.write('slurm-1.out', stepLines(11, 12))
    const [second] = await site.poll(site.row(1, 'RUNNING', { SubmitTime: NOW }))
    expect(await site.run(first.run)).toMatchObject({ state: 'unknown', step: 3 })
    expect(await site.run(second.run)).toMatchObject({ state: 'running', step: 12, attempts: 1 })
  })

  test('a log that comes after the end is read, and a preempted job may yet succeed', async () => {
    const site = new Site()
    const logs = { StdOut: 'out', StdErr: 'errors', EndTime: NOW, exit_code: '0:0' }
    const [{ run }] = await site.poll(site.row(1, 'PREEMPTED', logs))
    site.write('out', stepLines(1, 3))
    site.write('errors', '*** JOB 1 ON n1 CANCELLED AT 2030-01-01T00:00:00 DUE TO PREEMPTION ***\n')
    await site.ask('runs.refresh')
    expect(await site.run(run)).toMatchObject({ ending: 'preempted', step: 3 })

    const again = { ...logs, RestartCnt: 1, SubmitTime: NOW }
    const waiting = { ...again, Reason: 'BeginTime', StartTime: NOW + 120 }
    expect(await site.poll(site.row(1, 'PENDING', waiting))).toMatchObject([
      { run, runState: 'queued', reason: 'BeginTime', expectedStart: (NOW + 120) * 1000 },
    ])
    appendFileSync(site.path('out'), stepLines(3, 6))
    await site.poll(site.row(1, 'COMPLETED', again))
    expect(await site.run(run)).toMatchObject({ state: 'succeeded', step: 6, attempts: 2 })
  })

  test.each([3, 5])(
    'a truncated rerun that prints the same %i lines is an attempt',
    async (last) => {
      const site = new Site()
      const logs = { StdOut: 'out', StdErr: 'errors' }
      for (const path of [site.write('out', stepLines(1, 3)), site.write('errors', 'Killed\n')])
        utimesSync(path, NOW - 40, NOW - 40)
      const [{ run }] = await site.poll(site.row(1, 'RUNNING', logs))
      site.write('out', stepLines(1, last))
      site.write('errors', '')
      await site.poll(site.row(1, 'COMPLETED', { ...logs, RestartCnt: 1, StartTime: NOW - 5 }))
      const { state, attemptList } = await site.run(run)
      expect([state, attemptList.map(({ lastStep }) => lastStep)]).toEqual(['succeeded', [3, last]])
    },
  )

  test.each([
    ['%x-%S.out', 'job-s8FXJDV1M9RG00.out', []],
    ['%j-%S.out', '1-s8FXJDV1M9RG00.out', ['SLUID']],
    ['%x-%S.out', 'job-%S.out', ['SLUID']],
  ])('the log %s is found as %s where squeue lacks %j', async (StdOut, name, lacks) => {
    const site = new Site()
    site.write(name, stepLines(1, 3))
    site.write('job-s8FXJDV1M9RH00.out', stepLines(1, 9))
    site.answer('squeue', {
      rows: [site.row(1, 'RUNNING', { StdOut, SLUID: 's8FXJDV1M9RG00' })],
      lacks,
    })
    expect(await site.addAll('slurm:local/1')).toMatchObject([{ step: 3 }])
  })

  test('before 22.05 no step is started in a job', async () => {
    const site = new Site()
    const srun = `#!/bin/sh\necho srun "$@" >>'${site.path('calls')}'\necho slurm 21.08.8\n`
    chmodSync(site.write('bin/srun', srun), 0o755)
    await site.poll(site.row(1, 'RUNNING', { 'tres-alloc': 'gres/gpu=2' }))
    const sampling = new JobSampling(() => site.monitor.parts.hosts.get('local'))
    sampling.keepUp(site.monitor.catalog.jobs.all('local')[0])
    await expect.poll(() => sampling.note).toMatch(/not sampled.*21\.08/)
    expect([site.calls('srun --version'), site.calls('srun')]).toEqual([1, 1])
  })

  test('a heterogeneous job is one, with the GPUs of all its components', async () => {
    const site = new Site()
    const jobs = await site.poll(
      site.row('8+0', 'RUNNING', { JobID: 8, 'tres-alloc': 'cpu=2' }),
      site.row('8+1', 'RUNNING', { JobID: 9, NodeList: 'g1', 'tres-alloc': 'gres/gpu=4' }),
    )
    expect(jobs).toMatchObject([{ id: '8', nodes: 'n[1,3],g1', facts: { gpus: 4 } }])
  })
})
