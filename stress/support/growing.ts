// Sources that go on growing while faults are injected. Each has `path`, `grow(dice)` and `finish()`.
import {
  appendFileSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { logLine, lossAt } from '../../bench/workloads'
import { scalar } from '../../main/testing/event-files'
import {
  imageEvent,
  png,
  wandbFramer,
  wandbRecords,
  writeMlflowRun,
} from '../../main/testing/stores'
import { Backlog, textBacklog } from './backlog'

const MOST_STEPS = 20
const STEPS_PER_IMAGE = 25
const START = 1_700_000_000_000

/** A log that logrotate moves away, or copies and truncates. */
export class RotatedLog {
  readonly path
  /** The step up to which the catalog is known to hold it. */
  seenStep = 0
  private readonly backlog
  private stepAtRotation = 0
  private readonly earlier = []

  constructor(stepwatch, name) {
    this.backlog = textBacklog(stepwatch, name)
    this.path = this.backlog.path
  }

  get step() {
    return this.backlog.step
  }

  grow(dice) {
    this.backlog.grow(1 + dice.below(MOST_STEPS), dice)
  }

  /** Only one old copy is kept, so lines that nobody has read by the next rotation would be gone for anyone. */
  get mayRotate() {
    return this.seenStep > this.stepAtRotation + 2
  }

  rotate(dice) {
    this.earlier.push(readFileSync(this.path))
    this.stepAtRotation = this.step
    if (dice.below(2) === 0) {
      renameSync(this.path, `${this.path}.1`)
      writeFileSync(this.path, '')
    } else {
      writeFileSync(`${this.path}.1`, this.earlier.at(-1))
      truncateSync(this.path)
    }
  }

  finish() {
    this.backlog.finish()
  }

  /** Leaves the file as it would be without any rotation, for the clean import. */
  putTogether() {
    writeFileSync(this.path, Buffer.concat([...this.earlier, readFileSync(this.path)]))
    rmSync(`${this.path}.1`, { force: true })
  }
}

function growing(path, backlog, atEnd = () => {}) {
  return {
    path,
    get step() {
      return backlog.step
    },
    grow: (dice) => backlog.grow(1 + dice.below(MOST_STEPS), dice),
    finish() {
      backlog.finish()
      atEnd()
    },
  }
}

export function eventsWithImages(stepwatch, folder) {
  const path = stepwatch.write(`${folder}/events.out.tfevents.1900000000.stress`, '')
  const record = (step) =>
    Buffer.concat([
      scalar(step, 'loss', lossAt(step)),
      ...(step % STEPS_PER_IMAGE === 0 ? [imageEvent(step, 'sample', png(step, 16))] : []),
    ])
  // An event file has no last line; it counts as over once it is old.
  return growing(path, new Backlog(path, record, ''), () => utimesSync(path, 1e9, 1e9))
}

export function wandbRun(stepwatch, folder) {
  const frame = wandbFramer()
  const path = stepwatch.write(
    `${folder}/offline-run-20300101_000000-stress01/run-stress01.wandb`,
    frame(wandbRecords.run('wandb')),
  )
  const record = (step) =>
    Buffer.concat([
      frame(wandbRecords.row(step, { loss: lossAt(step) })),
      frame(wandbRecords.output(logLine(step))),
    ])
  return growing(stepwatch.path(folder), new Backlog(path, record, ''), () =>
    appendFileSync(path, frame(wandbRecords.exit(0))),
  )
}

export function mlflowRun(stepwatch, folder) {
  stepwatch.write(
    `${folder}/1/meta.yaml`,
    "experiment_id: '1'\nlifecycle_stage: active\nname: stress\n",
  )
  const write = (files, meta) =>
    writeMlflowRun(stepwatch.path(`${folder}/1`), 'a'.repeat(32), files, meta)
  const run = write(
    { 'metrics/loss': '', 'params/lr': '0.1', 'tags/mlflow.runName': 'mlflow' },
    { status: 1 },
  )
  const backlog = new Backlog(
    `${run}/metrics/loss`,
    (step) => `${START + step} ${lossAt(step)} ${step}\n`,
    '',
  )
  return growing(stepwatch.path(folder), backlog, () => write({}, { endedAt: START + 1e6 }))
}
