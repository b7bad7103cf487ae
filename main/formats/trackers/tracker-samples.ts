// Gives the system metrics that trackers sample the keys and units of Stepwatch's own samples.
import { GPU_MEASURES, gpuKey, type GpuMeasure } from '@shared/gpu-series'
import type { Recorder } from '../placement/recorder'

const MEBIBYTE = 2 ** 20

/** Each with the factor to Stepwatch's unit. The group is a GPU's index. */
const OF_GPUS: [RegExp, GpuMeasure, number][] = [
  [/^gpu\.(\d+)\.gpu$|^gpu[_/](\d+)[_/]utilization(?:_percentage)?$/, 'busy', 1],
  [/^gpu\.(\d+)\.memoryAllocatedBytes$/, 'memory', 1 / MEBIBYTE],
  [/^gpu_(\d+)_memory_usage_megabytes$/, 'memory', 1e6 / MEBIBYTE],
  [/^gpu\/(\d+)\/allocated_memory$/, 'memory', 1024],
  [/^gpu\.(\d+)\.powerWatts$|^gpu[_/](\d+)[_/]power(?:_usage_watts)?$/, 'power', 1],
  [/^gpu[./](\d+)[./]temp$/, 'temperature', 1],
  [/^gpu\.(\d+)\.smClock$/, 'clock', 1],
]

/** Trackers give the CPU as a share of the whole machine, where Stepwatch counts cores. */
const OF_THE_SYSTEM: [RegExp, string, string, number][] = [
  [/^(cpu|cpu_utilization_percentage|cpu\/utilization)$/, 'system/cpu_share', '%', 1],
  [/^proc\.memory\.rssMB$/, 'system/memory', 'MiB', 1],
  [
    /^(memory|memory_percent|system_memory_usage_percentage|memory\/percent)$/,
    'system/memory_share',
    '%',
    1,
  ],
]

function sampleOf(name: string): [key: string, unit: string | null, scale: number] | undefined {
  for (const [pattern, measure, scale] of OF_GPUS) {
    const index = pattern.exec(name)?.slice(1).find(Boolean)
    if (index) return [gpuKey(index, measure), GPU_MEASURES[measure].unit, scale]
  }
  const [, ...sample] = OF_THE_SYSTEM.find(([pattern]) => pattern.test(name)) ?? []
  return sample.length === 0 ? undefined : sample
}

/** A sample has a time and no step, which is what tells it from the stream's metrics. */
export function recordSample(recorder: Recorder, name: string, value: number, time: number): void {
  const sample = sampleOf(name)
  const track = sample && Number.isFinite(value) && recorder.track(sample[0], null, null, sample[1])
  const place = { step: NaN, epoch: NaN, index: NaN, time, offset: NaN }
  if (track) recorder.add(track, { ...place, value: value * sample[2] }, 'keep')
}
