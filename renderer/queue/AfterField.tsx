import { fullName } from '@shared/display'
import { isLive, type RunSummary } from '@shared/model'
import { useRuns } from '../api/runs'
import { SelectField } from '../ui/SelectField'

interface Props {
  /** A run's id, or empty. */
  value: string
  isOffered(run: RunSummary): boolean
  onChange(id: string): void
}

export function AfterField({ value, isOffered, onChange }: Props) {
  const runs = useRuns((list) => list.runs).filter(
    (run) => run.id === value || (isLive(run.state) && isOffered(run)),
  )
  const choices = runs.map((run): [string, string] => [run.id, fullName(run)])
  return (
    <SelectField
      label="After the success of"
      value={value}
      choices={[['', 'No other run'], ...choices]}
      onChange={onChange}
    />
  )
}
