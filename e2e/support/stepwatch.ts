import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { test as base, expect } from '@playwright/test'
import { isAlive, send } from '../../main/hosts/local/processes'

export const ROOT = join(__dirname, '../..')
export const BIN = join(ROOT, 'dist/main/stepwatch.js')

/** A zombie has ended, though nobody has collected it yet. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0)
    return (
      !existsSync(`/proc/${pid}/stat`) ||
      !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
    )
  } catch {
    return false
  }
}

/** Under the tests' load all pids are used again within a minute, so a pid alone may be another test's. */
export function killIfAlive(identity) {
  if (identity && isAlive(identity)) send(identity.pid, 'SIGKILL')
}

/** The built product, with a catalog and a working folder of its own. */
export class Stepwatch {
  readonly folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'stepwatch-e2e-')))
  readonly home = join(this.folder, '.home')
  readonly env = {
    ...process.env,
    STEPWATCH_HOME: this.home,
    STEPWATCH_WEBHOOK: undefined,
    PYTHONUNBUFFERED: undefined,
    FORCE_COLOR: undefined,
    NO_COLOR: undefined,
  }
  private readonly children = new Set()

  path(name) {
    return join(this.folder, name)
  }

  write(name, contents, options = {}) {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), contents, options)
    return this.path(name)
  }

  /** Starts any program, and gathers what it prints. */
  launch(program, words, options = {}) {
    const child = spawn(program, words, {
      cwd: this.folder,
      ...options,
      env: { ...this.env, ...options.env },
    })
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr'])
      child[name]
        ?.setEncoding(options.encoding ?? 'utf8')
        .on('data', (text) => (output[name] += text))
    this.children.add(child)
    return {
      child,
      output,
      ended: once(child, 'close').then(([status]) => ({ status, ...output })),
      prints: (text) => expect.poll(() => output.stdout + output.stderr).toContain(text),
    }
  }

  start(words, options = {}) {
    return this.launch(process.execPath, [BIN, ...words], options)
  }

  run(words, options = {}) {
    const { child, ended } = this.start(words, options)
    child.stdin?.end(options.input)
    return ended
  }

  async json(command, ...words) {
    const { stdout, stderr } = await this.run([...command.split(' '), '--json', ...words])
    expect(stdout, stderr).not.toBe('')
    return JSON.parse(stdout)
  }

  async points(run, key) {
    return (await this.json('series', run, key)).points
  }

  /** Starts a shell script as a detached run, and waits until it has printed `ready`. */
  async detach(script, ...options) {
    const run = await this.json('run', '--detach', ...options, '--', 'sh', '-c', script)
    await expect.poll(() => this.log(run)).toContain('ready')
    return run
  }

  log(run) {
    return readFileSync(join(run.source.path, 'output.log'), 'utf8')
  }

  processes(run) {
    return JSON.parse(readFileSync(join(run.source.path, 'processes.json'), 'utf8'))
  }

  /** The pid of the background watcher, or null. */
  watcher() {
    try {
      const watcher = JSON.parse(readFileSync(join(this.home, 'watcher.json'), 'utf8'))
      return isAlive(watcher) ? watcher.pid : null
    } catch {
      return null
    }
  }

  /** A file of the working folder, or nothing if it is not there yet. */
  read(name) {
    return existsSync(this.path(name)) ? readFileSync(this.path(name), 'utf8') : ''
  }

  async serve(...words) {
    const server = this.start(['serve', ...words])
    await server.prints('token=')
    return { ...server, url: server.output.stdout.trim() }
  }

  /** Ends what the test left running: its own children, and the runs that they launched. */
  async dispose() {
    for (const child of this.children) child.kill('SIGKILL')
    if (this.watcher()) process.kill(this.watcher(), 'SIGKILL')
    const runs = join(this.home, 'runs')
    for (const folder of existsSync(runs) ? readdirSync(runs).map((id) => join(runs, id)) : []) {
      if (
        !existsSync(join(folder, 'processes.json')) ||
        readFileSync(join(folder, 'exit.json'), 'utf8').trim() !== ''
      )
        continue
      const { wrapper, child } = this.processes({ source: { path: folder } })
      for (const one of [child, wrapper]) killIfAlive(one)
    }
    // A wrapper's helper may still be recording its run's end, and add a file meanwhile.
    await expect(() => rmSync(this.folder, { recursive: true, force: true })).toPass({
      timeout: 20_000,
    })
  }
}

export const test = base.extend({
  stepwatch: async ({}, use) => {
    const stepwatch = new Stepwatch()
    await use(stepwatch)
    await stepwatch.dispose()
  },
})

/** A shell loop that waits for a file, and ends if the test's folder is gone. */
export const untilFile = (name) => `while [ ! -e ${name} ] && [ -d "$PWD" ]; do sleep 0.05; done`

export const stepLines = (from, to, loss = (step) => 1 / step) =>
  Array.from(
    { length: to - from + 1 },
    (_, index) => `step ${from + index} loss ${loss(from + index)}\n`,
  ).join('')

/** The losses that the demo printed, as `[step, value]`. */
export const demoLosses = (log) =>
  [...log.matchAll(/step (\d+)\/\d+ \| loss ([\d.]+)/g)].map(([, step, loss]) => [
    Number(step),
    Number(loss),
  ])

export { expect }
