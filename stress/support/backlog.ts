import { appendFileSync } from 'node:fs'
import { logLine, lossAt } from '../../bench/workloads'
import { scalar } from '../../main/testing/event-files'

/** A file that grows in bursts, each of which ends at any byte. */
export class Backlog {
  step = 0
  private held = Buffer.alloc(0)

  constructor(
    readonly path,
    private readonly record,
    private readonly ending,
  ) {}

  grow(steps, dice) {
    const records = Array.from({ length: steps }, () => Buffer.from(this.record(++this.step)))
    const bytes = Buffer.concat([this.held, ...records])
    const cut = bytes.length - dice.below(records.at(-1).length)
    appendFileSync(this.path, bytes.subarray(0, cut))
    this.held = bytes.subarray(cut)
    return this
  }

  endRecord() {
    appendFileSync(this.path, this.held)
    this.held = Buffer.alloc(0)
  }

  finish() {
    this.endRecord()
    appendFileSync(this.path, this.ending)
  }
}

export const textBacklog = (stepwatch, name) =>
  new Backlog(stepwatch.write(name, ''), logLine, 'Training complete.\n')

export const eventBacklog = (stepwatch, folder) =>
  new Backlog(
    stepwatch.write(`${folder}/events.out.tfevents.1900000000.stress`, ''),
    (step) => scalar(step, 'loss', lossAt(step)),
    '',
  )
