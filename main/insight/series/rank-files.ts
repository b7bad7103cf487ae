// Gives a rank to the series of files that the processes of one job wrote side by side.
import { originOfEventFile } from '../../model/event-names'
import { traitsOf } from '../../model/format-traits'
import { groupBy } from '../../model/group-by'
import { FIRST, LAST } from '../../model/outline'
import { STEP, TIME } from '../../model/points'
import { familiesOfRanks } from '../../model/rank-names'
import type { StoredSeries } from '../../model/series'
import type { Stream } from '../../model/stream'
import type { RunContents } from './joins'

const NAME = /[^\\/]*$/

/** An event file's own name differs from process to process in any case. */
const placeOf = (stream: Stream) =>
  traitsOf(stream).spansFiles ? stream.path.replace(NAME, '') : stream.path

/** Two processes logged the same steps of a series at the same time. */
function ranSideBySide(one: StoredSeries[], other: StoredSeries[]): boolean {
  const { key, outline } = one[0]!
  const twin = other.find((series) => series.key === key)?.outline
  if (!twin || twin[FIRST + STEP] !== outline[FIRST + STEP]) return false
  return (
    Math.max(twin[FIRST + TIME]!, outline[FIRST + TIME]!) <
    Math.min(twin[LAST + TIME]!, outline[LAST + TIME]!)
  )
}

/** Their names do not tell their ranks. A launcher starts them in order, so their pids do. */
function ranksInOneFolder(streams: Stream[], seriesOf: Map<number, StoredSeries[]>) {
  const writers = streams.flatMap((stream) => {
    const origin = originOfEventFile(NAME.exec(stream.path)![0])
    const series = seriesOf.get(stream.id)
    return origin?.pid && series ? { stream, series, host: origin.hostname, pid: origin.pid } : []
  })
  const groups: (typeof writers)[] = []
  for (const writer of writers) {
    const group = groups.at(-1)
    const isNew = group?.every(({ host, pid }) => host !== writer.host || pid !== writer.pid)
    if (group && isNew && ranSideBySide(writer.series, group[0]!.series)) group.push(writer)
    else groups.push([writer])
  }
  return groups
    .filter((group) => group.length > 1)
    .flatMap((group) =>
      group
        .sort((a, b) => a.host.localeCompare(b.host, 'en', { numeric: true }) || a.pid - b.pid)
        .map(({ stream }, rank) => ({ item: stream, rank })),
    )
}

/** Each rank gets a lane of its own, so that it is not taken for another's next attempt. */
export function withRanksOfFiles({ streams, series }: RunContents): RunContents {
  if (streams.length < 2) return { streams, series }
  const seriesOf = groupBy(series, ({ streamId }) => streamId)
  const inOneFolder = [...groupBy(streams, placeOf).values()].flatMap((own) =>
    own.length > 1 ? ranksInOneFolder(own, seriesOf) : [],
  )
  const ranks = new Map(
    [...inOneFolder, ...familiesOfRanks(streams, placeOf).flat()].map(({ item, rank }) => [
      item.id,
      rank,
    ]),
  )
  if (ranks.size === 0) return { streams, series }
  return {
    streams: streams.map((stream) => {
      const rank = ranks.get(stream.id)
      return rank ? { ...stream, lane: `${stream.lane} of rank ${rank}` } : stream
    }),
    series: series.map((one) => ({ ...one, rank: one.rank ?? ranks.get(one.streamId) ?? null })),
  }
}
