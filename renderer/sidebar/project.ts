// The project that the sidebar and the table are narrowed to.
import { savedStore } from '../api/saved-store'
import { useRuns } from '../api/runs'

const { use, change } = savedStore<{ name: string | null }>('project', { name: null })

export const chooseProject = (name: string | null): void => change({ name })

/** Null for all projects, as when the chosen one has no run left. */
export function useProject(): string | null {
  const name = use((choice) => choice.name)
  const hasRuns = useRuns(
    ({ runs }) => name !== null && runs.some((run) => run.project === name && !run.archived),
  )
  return hasRuns ? name : null
}

/** A run that the user has just added must not be hidden by the choice. */
export function showProjectOf({ project }: { project: string | null }): void {
  const { name } = use.getState()
  if (name !== null && name !== project) chooseProject(project)
}
