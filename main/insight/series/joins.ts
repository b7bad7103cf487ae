// Makes the streams of joined runs continue each other, whatever their files and keys are called.
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { FIRST } from '../../model/outline'
import { STEP, VALUE } from '../../model/points'
import { metricIdentity } from '../../model/roles'
import type { RunRecord } from '../../model/run'
import type { StoredSeries } from '../../model/series'
import { SYSTEM_LANE, type Stream } from '../../model/stream'

export interface RunContents {
  streams: Stream[]
  series: StoredSeries[]
}

/** For each lane, its keys by what they measure. */
function keysByLane({ streams, series }: RunContents): Map<string, Map<string, string>> {
  const laneOf = new Map(streams.map(({ id, lane }) => [id, lane]))
  const lanes = groupBy(series, ({ streamId }) => laneOf.get(streamId))
  lanes.delete(undefined)
  return new Map(
    [...lanes].map(([lane, own]) => [
      lane!,
      new Map(own.map((one) => [metricIdentity(one), one.key])),
    ]),
  )
}

/** Clocks differ, and a file's last bytes may land after its process has ended. */
const SLACK_MS = { start: 1000, end: 10_000 }

/** Whether a run that is only files was written while the other's process ran, and so is no attempt of its own. */
export function ranDuring(files: RunRecord, { summary, observation }: RunRecord): boolean {
  const hasProcess = (seen: RunRecord['observation']) => seen.process !== null || !!seen.job
  const { startedAt, updatedAt } = files.summary
  if (hasProcess(files.observation) || !hasProcess(observation) || updatedAt === null) return false
  return (
    Math.min(startedAt ?? updatedAt, updatedAt) >=
      (summary.startedAt ?? Infinity) - SLACK_MS.start &&
    updatedAt <= (summary.endedAt ?? Infinity) + SLACK_MS.end
  )
}

/** For two runs of the same attempt, whose lanes stay apart. */
export const putBeside = (other: RunContents, run: RunContents): RunContents => ({
  streams: [
    ...run.streams,
    ...other.streams.map((one) =>
      one.lane === SYSTEM_LANE ? one : { ...one, lane: `${one.lane} (joined)` },
    ),
  ],
  series: [...run.series, ...other.series],
})

/** A job that adds to its forerunner's file, or carries its history along, has those rows itself. */
function withoutRepeatedFiles(earlier: RunContents, later: RunContents): RunContents {
  const startsOf = ({ series }: RunContents, { id }: Stream) =>
    series
      .filter(({ streamId }) => streamId === id)
      .map(({ key, outline }) => `${key} ${outline[FIRST + STEP]} ${outline[FIRST + VALUE]}`)
  const isRepeatedBy = (stream: Stream, other: Stream) =>
    (other.path === stream.path
      ? !!other.evidence
      : traitsOf(stream).isSnapshot && traitsOf(other).isSnapshot) &&
    startsOf(earlier, stream).every((start) => startsOf(later, other).includes(start))
  const streams = earlier.streams.filter(
    (one) => !later.streams.some((other) => isRepeatedBy(one, other)),
  )
  return { streams, series: earlier.series }
}

/** Each earlier lane goes before the later lane with which it shares the most metrics. */
export function putBefore(whole: RunContents, later: RunContents): RunContents {
  const earlier = withoutRepeatedFiles(whole, later)
  const laterKeys = keysByLane(later)
  const successors = new Map<string, string>([[SYSTEM_LANE, SYSTEM_LANE]])
  for (const [lane, keys] of keysByLane(earlier)) {
    const shared = (other: string) =>
      [...keys.keys()].filter((identity) => laterKeys.get(other)!.has(identity)).length
    const [best] = [...laterKeys.keys()].sort((a, b) => shared(b) - shared(a))
    // A job that writes the same files again has a lane for each.
    if (laterKeys.has(lane) && shared(lane) > 0) continue
    if (best !== undefined && shared(best) > 0) successors.set(lane, best)
  }

  const streams = earlier.streams.map((stream) => ({
    ...stream,
    lane: successors.get(stream.lane) ?? stream.lane,
  }))
  const laneOf = new Map(streams.map(({ id, lane }) => [id, lane]))
  const series = earlier.series.map((one) => ({
    ...one,
    key: laterKeys.get(laneOf.get(one.streamId)!)?.get(metricIdentity(one)) ?? one.key,
  }))
  return { streams: [...streams, ...later.streams], series: [...series, ...later.series] }
}
