import type { Column } from '@shared/run-table'
import { savedStore } from '../api/saved-store'
import { openScreen } from '../route'

export type CompareTab = 'overlay' | 'panes' | 'difference' | 'media' | 'logs' | 'scatter' | 'code'

interface CompareChoices {
  /** The last comparison, which the sidebar leads back to. */
  runs: string[]
  tab: CompareTab
  /** Null lets the monitor decide. */
  groupsSeeds: boolean | null
  /** The names of the groups that were made by hand, by the ids of their runs. */
  groupOfRun: Record<string, string>
  scatter: { x: Column | null; y: Column | null }
}

export const { use: useCompareChoices, change: changeCompareChoices } = savedStore<CompareChoices>(
  'compare',
  { runs: [], tab: 'overlay', groupsSeeds: null, groupOfRun: {}, scatter: { x: null, y: null } },
)

export function openComparison(runs = useCompareChoices.getState().runs): void {
  openScreen('compare', runs)
}
