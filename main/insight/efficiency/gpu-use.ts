// What a run's GPU samples say, and where between a busy GPU and MFU the most is lost.
import { plural } from '@shared/display'
import type { Figure } from '@shared/efficiency'
import { formatQuantity } from '@shared/figure-words'
import { GPU_MEASURES, splitGpuKey, type GpuMeasure } from '@shared/gpu-series'
import { mean } from '@shared/statistics'
import type { RunView } from '../run-view'
import { measured } from './figures'

const COLUMNS = 100
const NEEDS: Partial<Record<GpuMeasure, string>> = {
  sm_active: 'GPM or DCGM counters',
  tensor_active: 'GPM or DCGM counters',
  dram_active: 'GPM or DCGM counters',
}

/** For each GPU, its mean over time, which evens out that early samples are denser. */
function meansOf(view: RunView, measure: GpuMeasure, range: [number, number] | null): number[] {
  const keys = view.system
    .map(({ key }) => key)
    .filter((key) => splitGpuKey(key)?.measure === measure)
  return keys.flatMap((key) => {
    const traces = view.curve(key, 'time', range, COLUMNS).traces
    const [x, y] = [traces.flatMap(({ means }) => means.x), traces.flatMap(({ means }) => means.y)]
    if (x.length < 2) return y
    const area = x
      .slice(1)
      .reduce((sum, to, from) => sum + ((to - x[from]!) * (y[from]! + y[from + 1]!)) / 2, 0)
    return area / (x.at(-1)! - x[0]!)
  })
}

/** `range` is the time from the first step to the last. */
export function sampled(
  view: RunView,
  measure: GpuMeasure,
  range: [number, number] | null,
): Figure {
  const during = meansOf(view, measure, range)
  const means = during.length > 0 || !range ? during : meansOf(view, measure, null)
  const { title, unit } = GPU_MEASURES[measure]
  const source = `the mean of ${plural(means.length, 'GPU')}, sampled ${during.length > 0 && range ? 'while training' : 'over the run'}`
  const need = NEEDS[measure] ?? 'GPU samples'
  if (unit === '%') return measured(title, 'share', mean(means) / 100, source, need)
  return measured(title, unit === 'W' ? 'W' : 'MHz', mean(means), source, need)
}

const CAUSES = [
  'The GPUs wait, most often for data loading or other work on the CPU.',
  'Kernels run but leave SMs empty: the batch or the model is small, or the GPUs wait for each other.',
  'The SMs are busy with other work than tensor math: memory-bound kernels, or 32-bit precision.',
  'The tensor cores do more than the model needs, such as recomputation or padding, or run below their rated clock.',
]
const NEGLIGIBLE = 0.02

/** Says where the largest drop is among `levels`: GPU busy, SM active, tensor active and MFU. */
export function describeLoss(levels: Figure[]): string | null {
  const known = levels.flatMap((level, index) => (level.value === null ? [] : { level, index }))
  if (known.length === 0 || known[0]!.index > 0) return null
  const drops = known.map(({ level, index }, at) => {
    const above = known[at - 1]
    return { level, index, above, size: (above?.level.value ?? 1) - level.value! }
  })
  const { level, index, above, size } = drops.sort((a, b) => b.size - a.size)[0]!
  const shown = (figure: Figure) => `${figure.label} (${formatQuantity(figure)})`
  if (size < NEGLIGIBLE)
    return `The GPUs are hardly ever idle. How well they are used takes an MFU or activity counters to tell.`
  if (!above) return `The most is lost before ${shown(level)}. ${CAUSES[0]}`
  const cause =
    index - above.index === 1 ? CAUSES[index] : 'Activity counters (GPM or DCGM) would tell why.'
  return `The most is lost between ${shown(above.level)} and ${shown(level)}. ${cause}`
}
