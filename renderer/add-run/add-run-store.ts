import { create } from 'zustand'
import { plural } from '@shared/display'
import { LOCAL, type RunDetail, type RunSummary } from '@shared/model'
import { request } from '../api/bridge'
import { invalidate } from '../api/queries'
import type { TypedSchedule } from '../queue/ScheduleFields'
import { openRun } from '../route'
import { showProjectOf } from '../sidebar/project'
import { toast } from '../ui/Toasts'

export type AddRunTab = 'command' | 'files' | 'find'

interface AddRunState {
  /** Null while the dialog is closed. */
  tab: AddRunTab | null
  host: string
  /** The run whose launch the form starts from. */
  again: RunDetail | null
  /** The command continues that run, in place of making a new one. */
  isResume: boolean
  /** What has been typed. It outlasts a change of tab and a closed dialog, until it is used. */
  draft: Partial<
    Record<'command' | 'folder' | 'setup' | 'name' | 'environment' | 'path', string> & TypedSchedule
  >
}

export const useAddRun = create<AddRunState>(() => ({
  tab: null,
  host: LOCAL,
  again: null,
  isResume: false,
  draft: {},
}))

export const changeDraft = (fields: AddRunState['draft']): void =>
  useAddRun.setState(({ draft }) => ({ draft: { ...draft, ...fields } }))

export function openAddRun(
  tab: AddRunTab,
  { host = LOCAL, again = null, isResume = false }: Partial<AddRunState> = {},
): void {
  const last = useAddRun.getState()
  const isSame = last.host === host && last.again?.id === again?.id
  useAddRun.setState({ tab, host, again, isResume, draft: isSame ? last.draft : {} })
}

export const closeAddRun = (): void => useAddRun.setState({ tab: null })

const finish = () => useAddRun.setState({ tab: null, draft: {} })

export async function showRun(run: Pick<RunSummary, 'id' | 'project'>): Promise<void> {
  await invalidate('runs.list')
  finish()
  showProjectOf(run)
  openRun(run.id)
}

export async function addSources(sources: string[], host = LOCAL): Promise<void> {
  const runs = []
  for (const source of sources) runs.push(...(await request('runs.add', { source, host })))
  if (runs.length > 1) toast(`Found ${plural(runs.length, 'run')}.`)
  if (runs[0]) return showRun(runs[0])
  if (sources.length > 0) toast('There are no runs there yet. Any that appear will be listed.')
  finish()
}
