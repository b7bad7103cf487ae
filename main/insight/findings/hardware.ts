// What the samples of GPUs and disk show.
import { formatBytes, formatDuration } from '@shared/display'
import { gpuKey, splitGpuKey, type GpuMeasure } from '@shared/gpu-series'
import type { Finding } from '@shared/model'
import { median } from '@shared/statistics'
import { HIGHEST, LAST, LOWEST } from '../../model/outline'
import { VALUE } from '../../model/points'
import type { AttemptSeries, ValueTest } from './attempt-series'
import { above, below, episodesOf, type Episode } from './episodes'
import type { FindingsInput } from './findings-input'

const IDLE_PERCENT = 5
const IDLE_MS = 600_000
/** Loading and preparing data may take long before the GPUs are first used. */
const NEVER_USED_MS = 1_800_000
const THROTTLED_MS = 60_000
/** The power cap, 0x4, is left out: a GPU under load runs at it. */
const THROTTLE_REASONS: [bit: number, reason: string][] = [
  [0x08, 'hardware slowdown'],
  [0x20, 'software thermal slowdown'],
  [0x40, 'hardware thermal slowdown'],
  [0x80, 'power brake'],
]
const LEAK_MS = 300_000
const LEAK_SHARE = 0.03
const LEAK_STAGES = 6
const DISK_SHARE = 0.05
const DISK_GIB = 50
const INTERVAL_SAMPLES = 9

const THROTTLED: ValueTest = {
  holds: (mask) => THROTTLE_REASONS.some(([bit]) => mask & bit),
  mayHold: (outline) => outline[HIGHEST + VALUE]! >= THROTTLE_REASONS[0]![0],
}

interface GpuSeries {
  label: string
  series: AttemptSeries
}

type GpuEpisode = GpuSeries & Episode

function gpusWith(input: FindingsInput, measure: GpuMeasure, test?: ValueTest): GpuSeries[] {
  return input.view.system.flatMap((metric) => {
    const key = splitGpuKey(metric.key)
    if (key?.measure !== measure) return []
    if (test && !metric.parts.some(({ series }) => test.mayHold(series.outline))) return []
    return input.attemptsOf(metric).map((series) => ({ label: key.label, series }))
  })
}

function latestValue({ view }: FindingsInput, key: string): number {
  const metric = view.system.find((one) => one.key === key)
  return metric?.parts.at(-1)!.series.outline[LAST + VALUE] ?? NaN
}

/** How many samples in a row cover so long a time. */
function samplesIn(series: AttemptSeries, ms: number): number {
  if (series.count <= INTERVAL_SAMPLES) return Infinity
  const gaps = Array.from(
    { length: INTERVAL_SAMPLES },
    (_, at) => series.time(at + 1) - series.time(at),
  )
  return Math.ceil(ms / median(gaps)) + 1
}

/** Trouble on several GPUs at the same time is one episode, named after the first to show it. */
function together(cases: GpuEpisode[]): { lead: GpuEpisode; names: string }[] {
  const groups: { lead: GpuEpisode; labels: Set<string>; until: number }[] = []
  for (const one of cases.toSorted(
    (a, b) => a.series.time(a.confirmedAt) - b.series.time(b.confirmedAt),
  )) {
    const group = groups.at(-1)
    const until = one.series.time(one.last)
    if (group && one.series.time(one.first) <= group.until) {
      group.labels.add(one.label)
      group.until = Math.max(group.until, until)
    } else groups.push({ lead: one, labels: new Set([one.label]), until })
  }
  return groups.map(({ lead, labels }) => ({
    lead,
    names: `GPU ${lead.label}${labels.size > 1 ? ` (and ${labels.size - 1} more)` : ''}`,
  }))
}

const lasted = ({ series, first }: GpuEpisode, last: number) =>
  formatDuration((series.time(last) - series.time(first)) / 1000)

export function gpuIdle(input: FindingsInput): Finding[] {
  const idle = below(IDLE_PERCENT)
  const cases = gpusWith(input, 'busy', idle).flatMap((gpu) => {
    const { series } = gpu
    const firstUse = series.find(above(IDLE_PERCENT), 0)
    const unused = firstUse < 0 ? series.count : firstUse
    const neededSamples = samplesIn(series, NEVER_USED_MS)
    return [
      ...(unused >= neededSamples
        ? [{ first: 0, confirmedAt: neededSamples - 1, last: unused - 1 }]
        : []),
      ...episodesOf(series, idle, samplesIn(series, IDLE_MS), unused),
    ].map((episode): GpuEpisode => ({ ...gpu, ...episode }))
  })
  return together(cases).map(({ lead, names }) => {
    const woke = lead.series.find(above(IDLE_PERCENT), lead.confirmedAt)
    const text = `${names} was under ${IDLE_PERCENT}% busy for ${lasted(lead, woke < 0 ? lead.last : woke)}.`
    return input.atSample(lead.series, lead.first, 'gpu_idle', text)
  })
}

export function gpuThrottled(input: FindingsInput): Finding[] {
  const cases = gpusWith(input, 'throttle', THROTTLED).flatMap((gpu) =>
    episodesOf(gpu.series, THROTTLED, samplesIn(gpu.series, THROTTLED_MS)).map(
      (episode): GpuEpisode => ({
        ...gpu,
        ...episode,
      }),
    ),
  )
  return together(cases).map(({ lead, names }) => {
    const { series, label, first, confirmedAt, last } = lead
    const reasons = THROTTLE_REASONS.filter(([bit]) => series.value(confirmedAt) & bit)
    const reading = (measure: GpuMeasure, unit: string) =>
      gpusWith(input, measure).flatMap((gpu) => {
        const index =
          gpu.label === label ? gpu.series.lastUpTo('time', series.time(confirmedAt)) : -1
        const isFresh = index >= 0 && gpu.series.time(index) >= series.time(first)
        return isFresh ? `${Math.round(gpu.series.value(index))} ${unit}` : []
      })
    const readings = [...reading('temperature', '°C'), ...reading('clock', 'MHz')].join(' and ')
    const text = `${names} was held back by ${reasons.map(([, reason]) => reason).join(' and ')} over ${lasted(lead, last)}${readings && `, at ${readings}`}.`
    return input.atSample(series, first, 'gpu_throttled', text)
  })
}

/** An allocator grows in a few jumps, while a leak grows in every part of the span. */
function growsSteadily(series: AttemptSeries, first: number, last: number, least: number): boolean {
  if (series.time(last) - series.time(first) < LEAK_MS) return false
  const level = (stage: number) => {
    const index = Math.round(first + ((last - first) * stage) / LEAK_STAGES)
    return median(series.values(index - 2, index + 1))
  }
  const growth = level(LEAK_STAGES) - level(0)
  if (!(growth >= least)) return false
  for (let stage = 0; stage < LEAK_STAGES; stage++)
    if (level(stage + 1) - level(stage) < growth / LEAK_STAGES / 3) return false
  return true
}

function firstLeak(series: AttemptSeries, least: number): Episode | null {
  for (
    let confirmedAt = 4 * LEAK_STAGES;
    confirmedAt < series.count;
    confirmedAt = Math.ceil(confirmedAt * 1.05)
  ) {
    for (const first of [Math.floor(confirmedAt / 2), Math.floor(confirmedAt * 0.85)]) {
      const outlines = series.pieces
        .filter(({ from, to }) => to > first && from <= confirmedAt)
        .map(({ outline }) => outline)
      const highest = Math.max(...outlines.map((outline) => outline[HIGHEST + VALUE]!))
      const lowest = Math.min(...outlines.map((outline) => outline[LOWEST + VALUE]!))
      const isWorthALook = highest - lowest >= least && confirmedAt - first >= 2 * LEAK_STAGES
      if (isWorthALook && growsSteadily(series, first, confirmedAt, least))
        return { first, confirmedAt, last: series.count - 1 }
    }
  }
  return null
}

export function gpuMemory(input: FindingsInput): Finding[] {
  const sizeOf = (label: string) => latestValue(input, gpuKey(label, 'memory_total'))
  const bytes = (mebibytes: number) => formatBytes(mebibytes * 2 ** 20)
  const cases = gpusWith(input, 'memory').flatMap((gpu) => {
    const creep = firstLeak(gpu.series, LEAK_SHARE * sizeOf(gpu.label))
    return creep ? { ...gpu, ...creep } : []
  })
  return together(cases).map(({ lead, names }) => {
    const { series, label, first, confirmedAt } = lead
    const text = `Memory on ${names} grew steadily from ${bytes(series.value(first))} to ${bytes(series.value(confirmedAt))} of ${bytes(sizeOf(label))} in ${lasted(lead, confirmedAt)}.`
    return input.atSample(series, first, 'gpu_memory', text)
  })
}

export function disk(input: FindingsInput): Finding[] {
  const free = input.view.system.find(({ key }) => key === 'system/disk_free')
  if (!free) return []
  const size = latestValue(input, 'system/disk_total')
  const bytes = (gibibytes: number) => formatBytes(gibibytes * 2 ** 30)
  const nearlyFull = below(Math.min(DISK_SHARE * size, DISK_GIB))
  return input.attemptsOf(free).flatMap((series) =>
    episodesOf(series, nearlyFull, 1).map(({ first, last }) => {
      const text = `The disk of the working folder was down to ${bytes(series.value(last))} free of ${bytes(size)}.`
      return input.atSample(series, first, 'disk', text)
    }),
  )
}
