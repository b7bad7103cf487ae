// A run's files and checkpoints in words, for the screens and the terminal.
import { formatCount, formatValue, plural } from './display'
import type { Checkpoint, FileEvidence, RunFile } from './run-files'

export const EVIDENCE_WORDS: Record<FileEvidence, string> = {
  user: 'You added it',
  open: 'The job held it open',
  pid: "Its name has the job's pid",
  node: "Made on the job's node while it ran",
  named: 'Named in the command, script or output',
  values: 'It holds the values that the job logged',
  beside: "It lies with the job's other files",
}

const NAMED_METRICS = 4

export function describeContents({ metrics, points, settings, results }: RunFile): string {
  const more = metrics.length - NAMED_METRICS
  const names = metrics.slice(0, NAMED_METRICS).join(', ') + (more > 0 ? ` and ${more} more` : '')
  const parts = [
    points > 0 && `${plural(points, 'point')} of ${names}`,
    settings > 0 && plural(settings, 'setting'),
    results > 0 && plural(results, 'result'),
  ]
  return parts.filter(Boolean).join('; ') || 'no metrics'
}

/** Empty where nothing tells when it was saved. */
export function describePlace({ step, epoch }: Checkpoint): string {
  if (step !== null) return `step ${formatCount(step)}`
  return epoch === null ? '' : `epoch ${formatValue(epoch)}`
}
