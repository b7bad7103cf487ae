// Jobs' folders for tests: real ones, and run folders as a wrapper leaves them.
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { scalar } from './event-files'

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index)

/** Returns the copy's path. */
export function copyJob(workspace, name, to = name) {
  cpSync(join(__dirname, '../sources/files/fixtures', name), workspace.path(to), {
    recursive: true,
  })
  return workspace.path(to)
}

export const lossOf = (scale) => (step) => Math.fround(scale / Math.sqrt(step + 1.5))

export const events = (from, to, loss = lossOf(1), tag = 'loss') =>
  Buffer.concat(range(from, to).map((step) => scalar(step, tag, loss(step))))

export const csvRows = (from, to, loss = lossOf(1)) =>
  range(from, to)
    .map((step) => `${step},${loss(step)}\n`)
    .join('')

export const csv = (from, to, loss = lossOf(1)) => `step,loss\n${csvRows(from, to, loss)}`

export const printed = (from, to, loss = lossOf(1)) =>
  range(from, to)
    .map((step) => `step ${step} loss ${loss(step).toFixed(4)}\n`)
    .join('')

export const eventFileOf = (pid, hostname = 'box') =>
  `events.out.tfevents.${Math.floor(Date.now() / 1000)}.${hostname}.${pid}.0`

/** Begins a run folder whose command runs in `work/`. Its job's files are written before `end`. */
export function beginJob(workspace, id, { command = [], pid = 1000, open = [], ...manifest } = {}) {
  const write = (name, contents) => workspace.write(`runs/${id}/${name}`, contents)
  const cwd = workspace.path('work')
  workspace.write('work/train.py', manifest.script ?? '')
  const launch = {
    command: ['python', 'train.py', ...command],
    cwd,
    hostname: 'box',
    env: {},
    git: null,
  }
  const labels = { stepwatch: 1, id, name: id, tags: [], facts: {}, startedAt: Date.now() }
  write('run.json', JSON.stringify({ ...labels, ...launch, ...manifest }))
  write('activity', [`pid ${pid}`, ...open.map((path) => `open ${join(cwd, path)}`), ''].join('\n'))
  return {
    end(log = '', status = 0) {
      write('output.log', log)
      write(
        'exit.json',
        JSON.stringify({ status, signal: null, time: Date.now(), problem: null, lostBytes: 0 }),
      )
      return workspace.add(workspace.path(`runs/${id}`))
    },
  }
}
