import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { homeAt } from '../hosts/local/home'
import { Monitor } from '../monitor/monitor'

/** A scratch folder with a real catalog and monitor, removed when the test ends. */
export class Workspace {
  readonly folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'stepwatch-test-')))
  readonly home = homeAt(join(this.folder, '.home'))
  /** All that the monitor has pushed. */
  readonly events = []
  monitor = this.open()

  constructor() {
    onTestFinished(async () => {
      this.monitor.close()
      // Windows lets go of a watched file only once the event loop has turned.
      await rm(this.folder, { recursive: true, force: true, maxRetries: 10 })
    })
  }

  private open() {
    return new Monitor({ home: this.home, onEvent: (event) => this.events.push(event) })
  }

  path(name) {
    return join(this.folder, name)
  }

  write(name, contents) {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), contents)
    return this.path(name)
  }

  ask(name, payload = {}) {
    return this.monitor.handlers[name](payload)
  }

  /** Forgets everything that is not in the catalog. */
  restart() {
    this.monitor.close()
    this.monitor = this.open()
  }

  /** Reads what is at the path now, and returns its runs. */
  async addAll(source) {
    const runs = []
    for (const { id } of await this.ask('runs.add', { source })) {
      await this.monitor.catchUp(id)
      runs.push(await this.run(id))
    }
    return runs
  }

  async add(source) {
    return (await this.addAll(source))[0]
  }

  /** The run's detail, with `points(key, axis)` and `keys` for short assertions. */
  async run(reference) {
    const detail = await this.ask('runs.get', { run: reference })
    return {
      ...detail,
      keys: detail.series.map(({ key }) => key).sort(),
      points: (key, axis = undefined) =>
        this.ask('series.points', { run: detail.id, key, axis }).points,
    }
  }

  logText(run) {
    return this.monitor.catalog.logs.bytes(run.logs[0].id, 0, Number.MAX_SAFE_INTEGER).toString()
  }
}

/** Reads one file's contents as `stepwatch add` would. */
export function read(contents, name = 'train.log') {
  const workspace = new Workspace()
  return workspace.add(workspace.write(name, contents))
}

export const range = (from, to, stride = 1) =>
  Array.from({ length: Math.floor((to - from) / stride) + 1 }, (_, index) => from + index * stride)

/** `step 1 loss 1`, `step 2 loss 0.5`, … */
export const stepLines = (from, to, loss = (step) => 1 / step) =>
  range(from, to)
    .map((step) => `step ${step} loss ${loss(step)}\n`)
    .join('')
