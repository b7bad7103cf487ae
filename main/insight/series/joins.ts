// Makes the streams of joined runs continue each other, whatever their files and keys are called.
import { groupBy } from '../../model/group-by'
import { metricIdentity } from '../../model/roles'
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

/** Each earlier lane goes before the later lane with which it shares the most metrics. */
export function putBefore(earlier: RunContents, later: RunContents): RunContents {
  const laterKeys = keysByLane(later)
  const successors = new Map<string, string>([[SYSTEM_LANE, SYSTEM_LANE]])
  for (const [lane, keys] of keysByLane(earlier)) {
    const shared = (other: string) =>
      [...keys.keys()].filter((identity) => laterKeys.get(other)!.has(identity)).length
    const [best] = [...laterKeys.keys()].sort((a, b) => shared(b) - shared(a))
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
