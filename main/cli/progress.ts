// What the status line says of the monitor's long work.
import type { PushedEvent } from '@shared/contract'
import { describeCatalogWork, formatCount, formatPercent, plural } from '@shared/display'

/** Null for an event that tells of no progress. */
export function progressText(event: PushedEvent): string | null {
  switch (event.type) {
    case 'scanning':
      return `Searching ${event.path}: ${plural(event.runs, 'run')} in ${plural(event.folders, 'folder')}`
    case 'unpacking':
      return `Unpacking ${event.path}: ${formatPercent(event.share)}`
    case 'reading': {
      const { run, done, count } = event
      const share = run.importing === null ? '' : ` ${formatPercent(run.importing)}`
      return `Reading ${formatCount(done + 1)} of ${formatCount(count)}: ${run.name}${share}`
    }
    case 'fetchingMedia':
      return `Copying the media of ${event.name}: ${plural(event.left, 'file')} left`
    case 'catalogWork':
      return describeCatalogWork(event)
    default:
      return null
  }
}
