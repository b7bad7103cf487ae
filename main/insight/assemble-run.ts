// Puts a run's streams, and those of the runs that were joined to it, together as one.
import type { RunDetail } from '@shared/model'
import { isDate } from '../model/points'
import type { RunRecord } from '../model/run'
import { SYSTEM_LANE, type Stream } from '../model/stream'
import { withoutOlderHistories } from './series/attempts'
import { putBefore, putBeside, ranDuring, type RunContents } from './series/joins'
import { resolveMetrics } from './series/metrics'
import { withRanksOfFiles } from './series/rank-files'
import { withoutPrintedCurves } from './series/tracker-console'
import { plannedLength, settingsOfEnvironment, settingsOfRun } from './settings/settings'
import { shareEpochLength } from './status/progress'
import { withEarlier, type StoredRun } from './stored-run'

const earliest = (times: (number | null)[]) => times.filter(isDate).sort((a, b) => a - b)[0] ?? null

const launchesOf = ({ observation: { launch, schedule } }: RunRecord) =>
  launch ? Math.max(1, schedule?.attempts.length ?? 1) : 0

/** A retried command has a log for each attempt. */
function lastAttemptFirst({ record, written }: { record: RunRecord; written: Stream[] }): Stream[] {
  const logs = record.observation.schedule ? written.filter(({ lane }) => lane === 'log') : []
  return [...logs.toReversed(), ...written.filter((stream) => !logs.includes(stream))]
}

export function assembleRun(stored: StoredRun) {
  const runs = withEarlier(stored).map(({ record, ...contents }) => {
    const { streams, series } = withoutPrintedCurves(contents)
    const current = withoutOlderHistories(streams)
    const written = current.filter((stream) => stream.lane !== SYSTEM_LANE)
    const { launch, job } = record.observation
    const settings = {
      ...(job && settingsOfEnvironment(launch?.env ?? {})),
      ...settingsOfRun(written, launch?.command ?? []),
      ...job?.tracking?.settings,
    }
    shareEpochLength(written, plannedLength(settings))
    const startedAt =
      record.observation.startedAt ?? earliest(written.map((stream) => stream.digest.firstTime))
    return {
      record,
      ...withRanksOfFiles({ streams: current, series }),
      written,
      settings,
      startedAt,
    }
  })

  const isAlongside = ({ record }: { record: RunRecord }) => ranDuring(record, stored.record)
  const { streams, series } = runs
    .slice(0, -1)
    .reduceRight<RunContents>(
      (later, run) => (isAlongside(run) ? putBeside : putBefore)(run, later),
      runs.at(-1)!,
    )
  const splitOff = runs.flatMap(({ record }) => record.choices.splitOff ?? [])
  return {
    streams: runs.at(-1)!.written,
    everyStream: runs.toReversed().flatMap(lastAttemptFirst),
    settings: Object.assign({}, ...runs.map(({ settings }) => settings)) as RunDetail['settings'],
    launches: runs.reduce((sum, { record }) => sum + launchesOf(record), 0),
    resolved: resolveMetrics(
      streams,
      series,
      { ...stored.record.choices, splitOff },
      stored.chunksOf,
    ),
    startedAt: runs.find(({ startedAt }) => startedAt !== null)?.startedAt ?? null,
  }
}
