// Whether a GPU is in use, and the words for its readings.
import { plural } from './display'
import type { Gpu, GpuProcess } from './gpus'

const GIBIBYTE = 2 ** 30
/** A desktop or the driver itself may take this much of a GPU on which nothing computes. */
export const IDLE = { busy: 10, memory: GIBIBYTE }

/** The bits for idling, set clocks, sync boost and displays are no slowdown. */
const THROTTLE_REASONS: [bit: number, words: string][] = [
  [0x4, 'power cap'],
  [0x8, 'hardware slowdown'],
  [0x20, 'heat (software)'],
  [0x40, 'heat (hardware)'],
  [0x80, 'power brake'],
]

export const throttleReasons = (mask: number | null): string[] =>
  THROTTLE_REASONS.filter(([bit]) => (mask ?? 0) & bit).map(([, words]) => words)

/** A container may not be shown the processes, so use and memory count too. Null if nothing tells. */
export function isInUse({ processes, busy, memory }: Gpu): boolean | null {
  if (processes.length > 0) return true
  if (busy === null && memory === null) return null
  return (busy ?? 0) > IDLE.busy || (memory ?? 0) > IDLE.memory
}

export const countBusy = (gpus: Gpu[]): string =>
  `${gpus.filter(isInUse).length} of ${plural(gpus.length, 'GPU')} busy`

export function describeGpu(gpu: Gpu) {
  const rounded = (value: number | null, unit: string) =>
    value === null ? '–' : `${Math.round(value)}${unit}`
  const { memory, memoryTotal } = gpu
  const total = memoryTotal === null ? '' : ` of ${(memoryTotal / GIBIBYTE).toFixed(0)}`
  const reasons = throttleReasons(gpu.throttle).join(', ')
  const inUse = isInUse(gpu)
  return {
    busy: rounded(gpu.busy, '%'),
    memory: memory === null ? '–' : `${(memory / GIBIBYTE).toFixed(1)}${total} GiB`,
    power: rounded(gpu.power, ' W'),
    temperature: rounded(gpu.temperature, ' °C'),
    throttle: reasons && `Throttled: ${reasons}`,
    /** For a GPU that lists no process. */
    vacancy: inUse === null ? 'Not known' : inUse ? 'In use by an unlisted process' : 'Free',
  }
}

export function describeProcess({ user, name, pid }: GpuProcess): string {
  const program = name.split(/[\\/]/).at(-1) || 'process'
  return `${user ? `${user}: ` : ''}${program} (${pid})`
}
