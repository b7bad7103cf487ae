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
const CREEP_MS = 300_000
const CREEP_SHARE = 0.03
const CREEP_STAGES = 6
const DISK_SHARE = 0.05
const DISK_GIB = 50
const INTERVAL_SAMPLES = 9

const THROTTLED: ValueTest = {
  holds: (mask) => THROTTLE_REASONS.some(([bit]) => mask & bit),
  mayHold: (outline) => outline[HIGHEST + VALUE]! >= THROTTLE_REASONS[0]![0],
}

interface GpuSeries {
  label: string
  track: AttemptSeries
}

type GpuEpisode = GpuSeries & Episode

function gpusWith(input: FindingsInput, measure: GpuMeasure, test?: ValueTest): GpuSeries[] {
  return input.view.system.flatMap((metric) => {
    const key = splitGpuKey(metric.key)
    if (key?.measure !== measure) return []
    if (test && !metric.parts.some(({ series }) => test.mayHold(series.outline))) return []
    return input.attemptsOf(metric).map((track) => ({ label: key.label, track }))
  })
}

function latestValue({ view }: FindingsInput, key: string): number {
  const metric = view.system.find((one) => one.key === key)
  return metric?.parts.at(-1)!.series.outline[LAST + VALUE] ?? NaN
}

/** How many samples in a row cover so long a time. */
function samplesIn(track: AttemptSeries, ms: number): number {
  if (track.count <= INTERVAL_SAMPLES) return Infinity
  const gaps = Array.from(
    { length: INTERVAL_SAMPLES },
    (_, at) => track.time(at + 1) - track.time(at),
  )
  return Math.ceil(ms / median(gaps)) + 1
}

/** Trouble on several GPUs at the same time is one episode, named after the first to show it. */
function together(cases: GpuEpisode[]): { lead: GpuEpisode; names: string }[] {
  const groups: { lead: GpuEpisode; labels: Set<string>; until: number }[] = []
  for (const one of cases.toSorted((a, b) => a.track.time(a.sure) - b.track.time(b.sure))) {
    const group = groups.at(-1)
    const until = one.track.time(one.last)
    if (group && one.track.time(one.first) <= group.until) {
      group.labels.add(one.label)
      group.until = Math.max(group.until, until)
    } else groups.push({ lead: one, labels: new Set([one.label]), until })
  }
  return groups.map(({ lead, labels }) => ({
    lead,
    names: `GPU ${lead.label}${labels.size > 1 ? ` (and ${labels.size - 1} more)` : ''}`,
  }))
}

const lasted = ({ track, first }: GpuEpisode, last: number) =>
  formatDuration((track.time(last) - track.time(first)) / 1000)

export function gpuIdle(input: FindingsInput): Finding[] {
  const idle = below(IDLE_PERCENT)
  const cases = gpusWith(input, 'busy', idle).flatMap((gpu) => {
    const { track } = gpu
    const firstUse = track.find(above(IDLE_PERCENT), 0)
    const unused = firstUse < 0 ? track.count : firstUse
    const neededSamples = samplesIn(track, NEVER_USED_MS)
    return [
      ...(unused >= neededSamples ? [{ first: 0, sure: neededSamples - 1, last: unused - 1 }] : []),
      ...episodesOf(track, idle, samplesIn(track, IDLE_MS), unused),
    ].map((episode): GpuEpisode => ({ ...gpu, ...episode }))
  })
  return together(cases).map(({ lead, names }) => {
    const woke = lead.track.find(above(IDLE_PERCENT), lead.sure)
    const text = `${names} was under ${IDLE_PERCENT}% busy for ${lasted(lead, woke < 0 ? lead.last : woke)}.`
    return input.atSample(lead.track, lead.first, 'gpu_idle', text)
  })
}

export function gpuThrottled(input: FindingsInput): Finding[] {
  const cases = gpusWith(input, 'throttle', THROTTLED).flatMap((gpu) =>
    episodesOf(gpu.track, THROTTLED, samplesIn(gpu.track, THROTTLED_MS)).map(
      (episode): GpuEpisode => ({
        ...gpu,
        ...episode,
      }),
    ),
  )
  return together(cases).map(({ lead, names }) => {
    const { track, label, first, sure, last } = lead
    const reasons = THROTTLE_REASONS.filter(([bit]) => track.value(sure) & bit)
    const reading = (measure: GpuMeasure, unit: string) =>
      gpusWith(input, measure).flatMap((gpu) => {
        const index = gpu.label === label ? gpu.track.lastUpTo('time', track.time(sure)) : -1
        const isFresh = index >= 0 && gpu.track.time(index) >= track.time(first)
        return isFresh ? `${Math.round(gpu.track.value(index))} ${unit}` : []
      })
    const readings = [...reading('temperature', '°C'), ...reading('clock', 'MHz')].join(' and ')
    const text = `${names} was held back by ${reasons.map(([, reason]) => reason).join(' and ')} over ${lasted(lead, last)}${readings && `, at ${readings}`}.`
    return input.atSample(track, first, 'gpu_throttled', text)
  })
}

/** An allocator takes its memory in a few leaps. A leak grows in every stage of a stretch. */
function creeps(track: AttemptSeries, first: number, last: number, least: number): boolean {
  if (track.time(last) - track.time(first) < CREEP_MS) return false
  const level = (stage: number) => {
    const index = Math.round(first + ((last - first) * stage) / CREEP_STAGES)
    return median(track.values(index - 2, index + 1))
  }
  const growth = level(CREEP_STAGES) - level(0)
  if (!(growth >= least)) return false
  for (let stage = 0; stage < CREEP_STAGES; stage++)
    if (level(stage + 1) - level(stage) < growth / CREEP_STAGES / 3) return false
  return true
}

function firstCreep(track: AttemptSeries, least: number): Episode | null {
  for (let sure = 4 * CREEP_STAGES; sure < track.count; sure = Math.ceil(sure * 1.05)) {
    for (const first of [Math.floor(sure / 2), Math.floor(sure * 0.85)]) {
      const outlines = track.pieces
        .filter(({ from, to }) => to > first && from <= sure)
        .map(({ outline }) => outline)
      const highest = Math.max(...outlines.map((outline) => outline[HIGHEST + VALUE]!))
      const lowest = Math.min(...outlines.map((outline) => outline[LOWEST + VALUE]!))
      const isWorthALook = highest - lowest >= least && sure - first >= 2 * CREEP_STAGES
      if (isWorthALook && creeps(track, first, sure, least))
        return { first, sure, last: track.count - 1 }
    }
  }
  return null
}

export function gpuMemory(input: FindingsInput): Finding[] {
  const sizeOf = (label: string) => latestValue(input, gpuKey(label, 'memory_total'))
  const bytes = (mebibytes: number) => formatBytes(mebibytes * 2 ** 20)
  const cases = gpusWith(input, 'memory').flatMap((gpu) => {
    const creep = firstCreep(gpu.track, CREEP_SHARE * sizeOf(gpu.label))
    return creep ? { ...gpu, ...creep } : []
  })
  return together(cases).map(({ lead, names }) => {
    const { track, label, first, sure } = lead
    const text = `Memory on ${names} grew steadily from ${bytes(track.value(first))} to ${bytes(track.value(sure))} of ${bytes(sizeOf(label))} in ${lasted(lead, sure)}.`
    return input.atSample(track, first, 'gpu_memory', text)
  })
}

export function disk(input: FindingsInput): Finding[] {
  const free = input.view.system.find(({ key }) => key === 'system/disk_free')
  if (!free) return []
  const size = latestValue(input, 'system/disk_total')
  const bytes = (gibibytes: number) => formatBytes(gibibytes * 2 ** 30)
  const nearlyFull = below(Math.min(DISK_SHARE * size, DISK_GIB))
  return input.attemptsOf(free).flatMap((track) =>
    episodesOf(track, nearlyFull, 1).map(({ first, last }) => {
      const text = `The disk of the working folder was down to ${bytes(track.value(last))} free of ${bytes(size)}.`
      return input.atSample(track, first, 'disk', text)
    }),
  )
}
