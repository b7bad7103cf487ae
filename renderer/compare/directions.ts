// Changing which way is better for a metric. It holds for all runs, so it is told and can be undone.
import type { ComparedMetric, Direction } from '@shared/comparison'
import { request } from '../api/bridge'
import { invalidate } from '../api/queries'
import { offerUndo } from '../curate/undo'
import { toastError } from '../ui/Toasts'

const NEXT: Record<Direction, Direction> = { lower: 'higher', higher: 'neither', neither: 'lower' }

export function turnDirection({ id, label, direction }: ComparedMetric): void {
  async function direct(to: Direction) {
    await request('metrics.direct', { metric: id, direction: to })
    void invalidate('runs.compare', 'runs.table')
  }
  const next = NEXT[direction]
  const turn = () => direct(next)
  const text = `${label}: ${next === 'neither' ? 'neither way' : next} is now better, for all runs`
  turn()
    .then(() => offerUndo(text, () => direct(direction), turn))
    .catch(toastError)
}
