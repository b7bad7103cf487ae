// Puts what happened into words.
import {
  ALERT_VERBS,
  titleOfNews,
  worstFirst,
  type Alert,
  type AlertKind,
  type News,
} from '@shared/alerts'
import { plainText } from '@shared/ansi'
import { describeOutcome, describePosition, formatDuration } from '@shared/display'
import type { Finding, RunSummary } from '@shared/model'
import type { RunRecord } from '../../model/run'
import { maskText } from '../../model/secrets/masking'
import { UNWATCHED } from '../../sources/jobs/unwatched'

const NAME_LENGTH = 80
const TEXT_LENGTH = 240
const LISTED_NEWS = 5

/** Masked before it is cut, since half a token would not be recognised. */
function safeLine(text: string, length: number): string {
  const characters = Array.from(maskText(plainText(text)).replace(/\s+/g, ' ').trim())
  return characters.length > length
    ? `${characters.slice(0, length - 1).join('')}…`
    : characters.join('')
}

export const safeName = (name: string): string => safeLine(name, NAME_LENGTH)

export const newsOf = (
  run: RunSummary,
  kind: AlertKind,
  step: number | null,
  text: string,
): News => ({
  run: run.id,
  name: safeName(run.name),
  host: run.host,
  kind,
  step,
  text: safeLine(text, TEXT_LENGTH),
})

export const newsOfFinding = (run: RunSummary, { step, text }: Finding): News =>
  newsOf(run, 'finding', step, text)

/** Null for a run that goes on, or that its owner stopped, or stopped watching. */
export function newsOfEnd({ summary: run, observation }: RunRecord): News | null {
  const { state, cause, elapsedSeconds } = run
  if (state === 'queued' || state === 'starting' || state === 'running') return null
  const { job, stoppedBy, schedule } = observation
  const isByOwner =
    !(job?.cancelledByOthers || stoppedBy || schedule?.refusal) &&
    (state === 'cancelled' || (observation.stopRequested && state !== 'succeeded'))
  if (isByOwner || job?.state === UNWATCHED) return null
  const kind = state === 'unknown' && observation.writer?.kind === 'gone' ? 'ended' : state
  const words = {
    failed: cause ?? describeOutcome(run),
    cancelled: cause ?? 'Cancelled by someone else',
    succeeded: elapsedSeconds === null ? 'Completed' : `Took ${formatDuration(elapsedSeconds)}`,
    unknown: 'It stopped writing, without a result',
    ended: cause,
  }[kind]
  const tries = schedule?.attempts.length ?? 1
  const parts = [words, describePosition(run), tries > 1 && `attempt ${tries}`]
  return newsOf(run, kind, run.step, parts.filter(Boolean).join(' · '))
}

export function composeAlert(news: News[], isDigest: boolean, at: number): Omit<Alert, 'id'> {
  const isOneRun = news.every(({ run }) => run === news[0]!.run)
  const lines = worstFirst(news)
    .slice(0, LISTED_NEWS)
    .map(({ name, kind, text }) => (isOneRun ? text : `${name} ${ALERT_VERBS[kind]}: ${text}`))
  if (news.length > LISTED_NEWS) lines.push(`and ${news.length - LISTED_NEWS} more`)
  return {
    at,
    title: titleOfNews(news, isDigest),
    body: lines.join('\n'),
    run: isOneRun ? news[0]!.run : null,
    isDigest,
    news: worstFirst(news),
  }
}
