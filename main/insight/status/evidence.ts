import { isLive, type RunDetail } from '@shared/model'
import type { Stream } from '../../model/stream'
import type { StoredRun } from '../stored-run'
import type { RunEnding } from './ending'

const LAST_LINES = 30

/** Where no line names the cause of a failure, the log's last lines are all there is. */
export function evidenceOf(
  stored: StoredRun,
  verdict: () => RunEnding,
  log: Stream | undefined,
): RunDetail['evidence'] {
  const { state } = stored.record.summary
  if (isLive(state)) return null
  const { evidence } = verdict()
  const hasVanished = stored.record.observation.process?.kind === 'vanished'
  if (evidence && !hasVanished) {
    const { stream, found } = evidence
    return {
      lines: found.lines,
      place: stream.keepsText ? { log: stream.id, offset: found.offset } : null,
    }
  }
  if (state !== 'failed' || !log || log.length === 0) return null
  return {
    lines: stored.lastLines(log.id, LAST_LINES),
    place: { log: log.id, offset: log.length - 1 },
  }
}
