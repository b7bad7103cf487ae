// A tracker keeps what its script printed beside what it logged. The print only repeats the logged
// curves, rounded and at other steps, so it is read for its text and its ending alone.
import { emptyDigest } from '../../model/digest'
import { traitsOf } from '../../model/format-traits'
import { COUNT } from '../../model/outline'
import type { Stream } from '../../model/stream'
import type { RunContents } from './joins'
import { isTrackersSample } from './tracker-series'

function withEndingOnly(stream: Stream): Stream {
  const { failure, outlived, links, checkpoints, facts } = stream.digest
  const digest = { ...emptyDigest(), failure, outlived, links, checkpoints, facts }
  return { ...stream, digest }
}

/** Its stamps are in the zone of another machine, and the tracker has the true times. */
function withoutTimes(stream: Stream): Stream {
  return { ...stream, digest: { ...stream.digest, firstTime: null, lastTime: null } }
}

/** A run that logged no curve keeps those that it printed. */
export function withoutPrintedCurves({ streams, series }: RunContents): RunContents {
  const consoles = new Set(
    streams.flatMap(({ id, isCopyOfConsole }) => (isCopyOfConsole ? id : [])),
  )
  const logsCurves = (stream: Stream) =>
    traitsOf(stream).isTracker &&
    series.some(
      (one) =>
        one.streamId === stream.id && one.outline[COUNT]! > 1 && !isTrackersSample(stream, one),
    )
  if (consoles.size === 0) return { streams, series }
  const hasCurves = streams.some(logsCurves)
  const reduced = hasCurves ? withEndingOnly : withoutTimes
  return {
    streams: streams.map((stream) => (consoles.has(stream.id) ? reduced(stream) : stream)),
    series: series.filter(({ streamId }) => !(hasCurves && consoles.has(streamId))),
  }
}
