// The rarer records of a `.wandb` file. Field numbers are those of wandb_internal.proto.
import { claimOfState, type Claim, type StoreLabels } from '../../model/digest'
import type { Wire } from '../binary/wire'
import type { Recorder } from '../placement/recorder'
import { parseJson } from '../structured/json'
import { recordSample } from './tracker-samples'
import { recordLabels, recordTrackerSettings } from './tracker-settings'

const INTERRUPTED = 255

function readTime(wire: Wire): number {
  let time = 0
  wire.message((field) => {
    if (field === 1) time += wire.varint() * 1000
    else if (field === 2) time += Math.round(wire.varint() / 1e6)
  })
  return time
}

function readItem(wire: Wire): [name: string, value: unknown] {
  const path: string[] = []
  let value: unknown = null
  wire.message((field) => {
    if (field === 1 || field === 2) path.push(wire.string())
    else if (field === 16) {
      const json = wire.string()
      // A seed of 19 digits would be rounded as a number.
      value = /^-?(\d{16,}|NaN|Infinity)$/.test(json) ? json : (parseJson(json) ?? null)
    }
  })
  return [path.join('.'), value]
}

export function readConfig(wire: Wire, recorder: Recorder): void {
  wire.message((field) => {
    if (field === 1) recordTrackerSettings(recorder, Object.fromEntries([readItem(wire)]))
    else if (field === 2) delete recorder.digest.settings[readItem(wire)[0]]
  })
}

export function readRun(wire: Wire, recorder: Recorder): void {
  const tags: string[] = []
  const labels: StoreLabels = { tags }
  wire.message((field) => {
    if (field === 3) labels.project = wire.string()
    else if (field === 4) readConfig(wire, recorder)
    else if (field === 6) tags.push(`group:${wire.string()}`)
    else if (field === 8) labels.name = wire.string()
    else if (field === 9) labels.notes = wire.string()
    else if (field === 10) tags.push(wire.string())
    else if (field === 12) tags.push(`sweep:${wire.string()}`)
    else if (field === 17) recorder.digest.firstTime ??= readTime(wire)
  })
  recordLabels(recorder, labels)
}

/** It also has the user's name and address, which are not read. */
export function readEnvironment(wire: Wire, recorder: Recorder): void {
  wire.message((field) => {
    if (field === 18) recorder.fact('gpu', wire.string())
  })
}

export function readStats(wire: Wire, recorder: Recorder): void {
  let time = NaN
  wire.message((field) => {
    if (field === 2) time = readTime(wire)
    if (field === 2 && time > (recorder.digest.lastTime ?? 0)) recorder.digest.lastTime = time
    if (field !== 3) return
    const [name, value] = readItem(wire)
    if (typeof value === 'number' && time > 0) recordSample(recorder, name, value, time)
  })
}

/** The metric or pattern, and the metric that it is to be plotted against. */
export function readMetric(wire: Wire): [pattern: string, stepMetric: string] {
  let [pattern, stepMetric] = ['', '']
  wire.message((field) => {
    if (field === 1 || field === 2) pattern = wire.string()
    else if (field === 4) stepMetric = wire.string()
  })
  return [pattern, stepMetric]
}

export function readExit(wire: Wire): Claim {
  let exitStatus = 0
  wire.message((field) => {
    if (field === 1) exitStatus = wire.varint()
  })
  if (exitStatus === 0) return { ...claimOfState('succeeded'), exitStatus }
  if (exitStatus === INTERRUPTED)
    return { ...claimOfState('cancelled'), error: 'Interrupted with Ctrl-C' }
  return { ...claimOfState('failed'), exitStatus, error: `Exited with status ${exitStatus}` }
}
