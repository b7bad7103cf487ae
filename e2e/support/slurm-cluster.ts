import { execFileSync, spawnSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { chmodSync, existsSync, mkdirSync, readFileSync } from 'node:fs'
import { hostname, userInfo } from 'node:os'
import { join } from 'node:path'
import { loadSqlite } from '../../main/catalog/sqlite'
import { freePort, test as base } from './ssh-server'
import { expect } from './stepwatch'

/** A real Slurm of one node on loopback, with its own munge. It keeps accounts only if asked to. */
export class SlurmCluster {
  /** Tests run several at once on one machine, each with a job 1. */
  readonly name = `test${randomBytes(4).toString('hex')}`
  readonly env
  private readonly daemons = []
  private isUp = false

  constructor(
    private readonly stepwatch,
    private readonly home,
  ) {
    this.env = { SLURM_CONF: this.file('slurm.conf') }
  }

  file(name) {
    return this.stepwatch.path(`slurm/${name}`)
  }

  async start({ hasAccounting = false } = {}) {
    const write = (name, contents, mode = 0o644) =>
      this.stepwatch.write(`slurm/${name}`, contents, { mode })
    const host = hostname().split('.')[0]
    const { username } = userInfo()
    chmodSync(this.stepwatch.folder, 0o755)
    write('munge.key', randomBytes(128), 0o600)
    for (const folder of ['state', 'spool']) mkdirSync(this.file(folder))
    const accountingPort = await freePort()
    const accounting = `AccountingStorageType=accounting_storage/slurmdbd
      AccountingStorageHost=127.0.0.1
      AccountingStoragePort=${accountingPort}
      AccountingStoragePass=${this.file('munge.sock')}
      AccountingStorageTRES=gres/gpu`
    write('gres.conf', 'Name=gpu Type=a100 File=/dev/null\nName=gpu Type=a100 File=/dev/zero\n')
    write(
      'slurm.conf',
      `ClusterName=${this.name}
      SlurmctldHost=${host}(127.0.0.1)
      SlurmctldPort=${await freePort()}
      SlurmdPort=${await freePort()}
      SlurmUser=${username}
      SlurmdUser=${username}
      AuthType=auth/munge
      AuthInfo=socket=${this.file('munge.sock')}
      CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
      StateSaveLocation=${this.file('state')}
      SlurmdSpoolDir=${this.file('spool')}
      SlurmctldPidFile=${this.file('slurmctld.pid')}
      SlurmdPidFile=${this.file('slurmd.pid')}
      ProctrackType=proctrack/linuxproc
      TaskPlugin=task/none
      JobAcctGatherType=jobacct_gather/none
      MpiDefault=none
      SelectType=select/cons_tres
      SelectTypeParameters=CR_CPU
      SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
      SlurmdParameters=config_overrides
      ReturnToService=2
      KillWait=2
      MinJobAge=300
      MaxStepCount=1
      GresTypes=gpu
      ${hasAccounting ? accounting : ''}
      NodeName=n1 NodeHostname=${host} NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:a100:2
      PartitionName=gpu Nodes=n1 Default=YES State=UP\n`.replace(/^ +/gm, ''),
    )
    const files = { 'key-file': 'key', socket: 'sock', 'pid-file': 'pid', 'seed-file': 'seed' }
    this.launch('munged', [
      '--foreground',
      '--force',
      ...Object.entries(files).map(([option, end]) => `--${option}=${this.file(`munge.${end}`)}`),
    ])
    await expect.poll(() => existsSync(this.file('munge.sock'))).toBe(true)
    if (hasAccounting) await this.startAccounting(accountingPort)
    this.launch('slurmctld', ['-D'])
    this.launch('slurmd', ['-D', '-N', 'n1'])
    await expect.poll(() => this.attempt('sinfo', '-h', '-o%T').stdout).toBe('idle\n')
    this.isUp = true
    this.writeProfile()
  }

  run(program, ...words) {
    return execFileSync(program, words, this.options()).trim()
  }

  /** Like `run`, for a command that may fail. */
  attempt(program, ...words) {
    return spawnSync(program, words, this.options())
  }

  submit(...words) {
    return this.run('sbatch', '--parsable', ...words)
  }

  /** Each job's state by its id, as the controller has it. */
  states() {
    const rows = this.run('squeue', '-h', '-r', '-tall', '-o%i %T').split('\n').filter(Boolean)
    return Object.fromEntries(rows.map((row) => row.split(' ')))
  }

  /** Slurm lets a requeued job wait two minutes, and refuses to start it again within the same second. */
  async release(job) {
    await expect.poll(() => this.states()[job]).toBe('PENDING')
    this.run('scontrol', 'update', `JobId=${job}`, 'StartTime=now+2')
  }

  /** Ends a running job at its time limit, which the controller checks every 30 seconds. */
  async timeOut(job) {
    this.run('scontrol', 'update', `JobId=${job}`, 'EndTime=now+1')
    await expect
      .poll(() => this.states()[job], { timeout: 60_000, intervals: [500] })
      .toBe('TIMEOUT')
  }

  /** Has Stepwatch ask now, which a command does only every 30 seconds. Returns its list of jobs. */
  async refresh(host) {
    const catalog = new (loadSqlite())(join(this.stepwatch.home, 'catalog.sqlite'))
    catalog.exec('UPDATE schedulers SET asked_at = NULL').close()
    return this.stepwatch.json('jobs', host)
  }

  /** Has the controller forget the jobs that have ended. */
  async purge() {
    const settings = readFileSync(this.env.SLURM_CONF, 'utf8')
    this.stepwatch.write('slurm/slurm.conf', settings.replace('MinJobAge=300', 'MinJobAge=2'))
    this.run('scontrol', 'reconfigure')
    await expect.poll(() => this.states(), { timeout: 70_000, intervals: [500] }).toEqual({})
  }

  /** How often the login host's squeue has been run. */
  get squeueCalls() {
    return readFileSync(this.file('calls'), 'utf8').length
  }

  /** A line of shell that the login host's squeue runs first. */
  beforeSqueue(line) {
    this.stepwatch.write('slurm/before-squeue', line)
  }

  async stop() {
    if (this.isUp) {
      this.attempt('scancel', '--me')
      await expect.poll(() => this.attempt('squeue', '-h').stdout).toBe('')
    }
    for (const { child } of this.daemons) child.kill('SIGKILL')
  }

  /** slurmdbd, over a MariaDB of its own that has no port. */
  private async startAccounting(port) {
    const { username } = userInfo()
    const socket = this.file('mariadb.sock')
    mkdirSync(this.file('database'))
    this.launch('mariadbd', [
      '--no-defaults',
      `--user=${username}`,
      `--datadir=${this.file('database')}`,
      `--socket=${socket}`,
      '--skip-networking',
      '--skip-grant-tables',
      '--innodb-log-file-size=8M',
      '--innodb-flush-method=nosync',
    ])
    await expect.poll(() => existsSync(socket)).toBe(true)
    const settings = `AuthType=auth/munge
      AuthInfo=socket=${this.file('munge.sock')}
      DbdHost=${hostname().split('.')[0]}
      DbdAddr=127.0.0.1
      DbdPort=${port}
      CommunicationParameters=NoInAddrAny
      SlurmUser=${username}
      PidFile=${this.file('slurmdbd.pid')}
      StorageType=accounting_storage/mysql
      StorageHost=localhost
      StorageUser=${username}\n`
    this.stepwatch.write('slurm/slurmdbd.conf', settings.replace(/^ +/gm, ''), { mode: 0o600 })
    this.launch('slurmdbd', ['-D'], { MYSQL_UNIX_PORT: socket })
    await expect
      .poll(() => this.attempt('sacctmgr', '-i', 'add', 'cluster', this.name).status)
      .toBe(0)
  }

  /** Only a login shell finds the cluster, and it has the habits that users' profiles have. */
  private writeProfile() {
    const { stepwatch } = this
    stepwatch.write('slurm/calls', '')
    this.beforeSqueue('')
    stepwatch.write(
      'slurm/bin/squeue',
      `#!/bin/sh\nprintf x >>${this.file('calls')}\n. ${this.file('before-squeue')}\nexec /usr/bin/squeue "$@"\n`,
      { mode: 0o755 },
    )
    stepwatch.write(
      'remote/.profile',
      `echo Welcome to the cluster
      export PATH=${this.file('bin')}:$PATH SLURM_CONF=${this.env.SLURM_CONF}
      export SQUEUE_PARTITION=other SQUEUE_FORMAT=%j SLURM_TIME_FORMAT=relative SCANCEL_PARTITION=other
      export STEPWATCH_SQUEUE_SECONDS=1\n`,
    )
  }

  private options() {
    return { cwd: this.home, env: { ...process.env, ...this.env }, encoding: 'utf8' }
  }

  private launch(name, words, env = {}) {
    this.daemons.push(
      this.stepwatch.launch(`/usr/sbin/${name}`, words, { env: { ...this.env, ...env } }),
    )
  }
}

export const test = base.extend({
  slurmOptions: [{}, { option: true }],
  slurm: async ({ stepwatch, box, slurmOptions }, use) => {
    const slurm = new SlurmCluster(stepwatch, box.home)
    await slurm.start(slurmOptions)
    await use(slurm)
    await slurm.stop()
  },
})
