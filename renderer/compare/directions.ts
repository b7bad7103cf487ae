// Changes whether higher or lower is better for a metric. It applies to all runs, so a toast says
// so and offers Undo.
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
