import type { RunSummary } from '@shared/model'
import { chooseProject, useProject } from './project'

export function ProjectChooser({ runs }: { runs: RunSummary[] }) {
  const project = useProject()
  const names = [...new Set(runs.flatMap((run) => run.project ?? []))].sort((a, b) =>
    a.localeCompare(b),
  )
  if (names.length < 2 && project === null) return null
  return (
    <select
      aria-label="Project"
      value={project ?? ''}
      onChange={(event) => chooseProject(event.target.value || null)}
    >
      <option value="">All projects</option>
      {names.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  )
}
