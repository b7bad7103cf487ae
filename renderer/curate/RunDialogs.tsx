// A dialog keeps the runs that it was opened for, whatever arrives or moves on the screen behind it.
import { create } from 'zustand'
import type { RunSummary } from '@shared/model'
import { ExportDialog } from '../export/ExportDialog'
import { ShareDialog } from '../export/ShareDialog'
import { EditRunsDialog } from './EditRunsDialog'
import { StopDialog } from './StopDialog'

type Kind = 'edit' | 'export' | 'share' | 'stop'

const useOpened = create<{ kind: Kind | null; runs: RunSummary[] }>(() => ({
  kind: null,
  runs: [],
}))

export const openRunDialog = (kind: Kind, runs: RunSummary[]): void =>
  useOpened.setState({ kind, runs })

const close = () => useOpened.setState({ kind: null })

export function RunDialogs() {
  const { kind, runs } = useOpened()
  if (kind === 'edit') return <EditRunsDialog runs={runs} onClose={close} />
  if (kind === 'export') return <ExportDialog runs={runs.map(({ id }) => id)} onClose={close} />
  if (kind === 'share')
    return <ShareDialog compared={{ runs: runs.map(({ id }) => id) }} onClose={close} />
  return kind === 'stop' ? <StopDialog run={runs[0]!} onClose={close} /> : null
}
