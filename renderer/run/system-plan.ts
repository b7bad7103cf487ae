// The System tab's charts: one for each measure, with a line for each GPU or node.
import { byName } from '@shared/by-name'
import { GPU_MEASURES, splitGpuKey } from '@shared/gpu-series'
import type { SeriesSummary } from '@shared/model'
import type { ChartLine } from '../charts/lines'

const NOT_CHARTED = ['memory_total', 'max_clock', 'throttle']
const TITLES = new Map([
  ...Object.entries(GPU_MEASURES)
    .filter(([measure]) => !NOT_CHARTED.includes(measure))
    .map(([measure, { title }]) => [`gpu/${measure}`, title] as const),
  ['cpu', 'CPU (100% is one core)'],
  ['memory', 'Memory'],
  ['cpu_share', 'CPU (100% is all cores)'],
  ['memory_share', "The machine's memory"],
  ['disk_free', 'Free disk space'],
])

const IN_GIBIBYTES = { unit: 'GiB', factor: 1 / 1024 }

function placeOf(key: string): { measure: string | undefined; label: string } {
  const gpu = splitGpuKey(key)
  if (gpu) return { measure: `gpu/${gpu.measure}`, label: `GPU ${gpu.label}` }
  const [, node, measure] = /^system\/(?:(.+)\/)?(\w+)$/.exec(key) ?? []
  return { measure, label: node ?? key }
}

export function planSystemCharts(run: string, system: SeriesSummary[]) {
  const placed = system.map(({ key, unit }) => ({ key, unit, ...placeOf(key) }))
  placed.sort((a, b) => byName(a.label, b.label))
  // A GPU keeps its colour in a chart that lacks another's line.
  const labels = [...new Set(placed.map(({ label }) => label))]
  return [...TITLES].flatMap(([wanted, title]) => {
    const lines: ChartLine[] = placed
      .filter(({ measure }) => measure === wanted)
      .map(({ key, unit, label }) => {
        const color = label === key ? 0 : labels.indexOf(label)
        return { run, key, label, color, ...(wanted === 'gpu/memory' ? IN_GIBIBYTES : { unit }) }
      })
    return lines.length > 0 ? [{ title, lines }] : []
  })
}
