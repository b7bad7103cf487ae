// What a run says of the media that it does not keep, and of a budget that it cannot hold.
import { formatBytes, formatCount, namesInBrief } from '@shared/display'
import type { MediaSummary } from '@shared/media'
import { MAX_MEDIUM_BYTES } from '../model/media'
import { withEarlier, type StoredRun } from './stored-run'

const NAMED_KEYS = 3
const ENDS_STAY =
  "each key's first and last step always stay, and a file without a step is a key of its own"

export function notesOnMedia(run: StoredRun, media: MediaSummary[], budget: number): string[] {
  type Measure = (one: MediaSummary) => number
  const total = (measure: Measure) => media.reduce((sum, one) => sum + measure(one), 0)
  const all = total(({ count, thinned, missing }) => count + thinned + missing)
  const ofAll = (part: number) => `${formatCount(part)} of ${formatCount(all)} media`
  function noteOnMissing(reason: string, measure: Measure): string | false {
    const keys = media.filter((one) => measure(one) > 0).map(({ key }) => key)
    return (
      keys.length > 0 &&
      `${reason}: ${ofAll(total(measure))}, of ${namesInBrief(keys, NAMED_KEYS)}.`
    )
  }

  const thinned = total((one) => one.thinned)
  const kept = total((one) => one.bytes)
  const whyOver = run.earlier.length > 0 ? `each joined run has its own, ${ENDS_STAY}` : ENDS_STAY
  const ofSearches = withEarlier(run).flatMap(
    ({ record }) => run.document(record.summary.id, 'pictureNotes') ?? [],
  )
  return [
    thinned > 0 &&
      `Left out to fit the run's budget of ${formatBytes(budget)}: ${ofAll(thinned)}, evenly between each key's first and last step.`,
    kept > budget &&
      `Its media take ${formatBytes(kept)}, which is over the budget of ${formatBytes(budget)}: ${whyOver}.`,
    noteOnMissing(`Over the limit of ${formatBytes(MAX_MEDIUM_BYTES)} each`, (one) => one.tooLarge),
    noteOnMissing(
      'Gone from the disk, not readable, or of a type that is not shown',
      (one) => one.missing - one.tooLarge,
    ),
    ...new Set(ofSearches),
  ].filter((note) => note !== false)
}
