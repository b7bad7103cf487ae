// A long table comes with only its first rows. The ids of all its runs follow when the user goes further.
import { useEffect } from 'react'
import type { TableGroup } from '@shared/run-table'
import type { GridLine, IdsIn } from './grid-lines'
import { useSelection } from './selection'
import { useTableView } from './table-view'

export const askForAllIds = (): void => useSelection.setState({ wantsAllIds: true })

/** Returns how to act on some runs: at once, or in turn when their ids have come. */
export function useWithIds(lines: (GridLine | undefined)[], groups: TableGroup[]) {
  useEffect(() => {
    const { waiting } = useSelection.getState()
    const found = waiting.map(({ idsIn }) => idsIn(lines, groups))
    if (waiting.length === 0 || found.includes(undefined)) return
    waiting.forEach(({ act }, at) => act(found[at]!))
    useSelection.setState({ waiting: [] })
  }, [lines, groups])

  // What waits was meant for the lines that were shown then.
  const order = useTableView(({ filter, sort, groupBy }) => JSON.stringify([filter, sort, groupBy]))
  useEffect(() => () => useSelection.setState({ waiting: [] }), [order])
  useEffect(() => () => useSelection.setState({ wantsAllIds: false }), [])

  return (idsIn: IdsIn, act: (ids: string[]) => void) => {
    const { waiting } = useSelection.getState()
    const known = waiting.length === 0 && idsIn(lines, groups)
    if (known) act(known)
    else useSelection.setState({ waiting: [...waiting, { idsIn, act }], wantsAllIds: true })
  }
}
