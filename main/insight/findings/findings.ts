import type { Finding, RunOverview } from '@shared/model'
import type { RunView } from '../run-view'
import { FindingsInput } from './findings-input'
import { disk, gpuIdle, gpuMemory, gpuThrottled } from './hardware'
import { lossRises } from './loss-rises'
import { notFinite } from './not-finite'
import { overfit } from './overfit'
import { slowdown } from './slowdown'
import { stall } from './stall'
import { thresholds } from './thresholds'

const DETECTORS = [
  notFinite,
  lossRises,
  overfit,
  slowdown,
  stall,
  gpuIdle,
  gpuThrottled,
  gpuMemory,
  disk,
  thresholds,
]

/** GPUs that idle during a stall are the same episode. */
const isPartOfStall = ({ kind, step }: Finding, all: Finding[]) =>
  kind === 'gpu_idle' &&
  step !== null &&
  all.some((other) => other.kind === 'stall' && other.step === step)

/** Every episode of trouble in a run, in the order of their steps. */
export function findingsOf(view: RunView, overview: RunOverview, now: number): Finding[] {
  const input = new FindingsInput(view, overview, now)
  const all = DETECTORS.flatMap((detect) => detect(input))
  const byId = new Map(all.map((finding) => [finding.id, finding]))
  return [...byId.values()]
    .filter((finding) => !isPartOfStall(finding, all))
    .sort((a, b) => (a.step ?? -1) - (b.step ?? -1))
}
