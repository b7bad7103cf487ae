import { useId, useState } from 'react'
import { fullName } from '@shared/display'
import type { Contender } from '@shared/comparison'
import { useRuns } from '../api/runs'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { useCompareChoices } from './compare-store'
import { regroup } from './hand-groups'

export function GroupDialog({ contenders, onClose }: { contenders: Contender[]; onClose(): void }) {
  const saved = useCompareChoices((choices) => choices.groupOfRun)
  const [typed, setTyped] = useState<Record<string, string>>({})
  const suggestions = useId()
  const rows = contenders.flatMap(({ name, isByHand, runs }) =>
    runs.map((run) => ({
      run,
      group: typed[run.id] ?? saved[run.id] ?? '',
      seedGroup: !isByHand && runs.length > 1 ? name : null,
    })),
  )
  const byId = useRuns((state) => state.byId)
  /** Lightning calls many runs `version_0`; their paths tell them apart. */
  const labelOf = ({ id, name }: Contender['runs'][number]) =>
    rows.some(({ run }) => run.name === name && run.id !== id)
      ? fullName(byId.get(id) ?? { name })
      : name
  const save = useAction(async () => {
    await regroup(typed)
    onClose()
  })

  return (
    <Dialog title="Group by hand" onClose={onClose}>
      <form className="form" onSubmit={save.run}>
        <p className="muted">Runs with the same group name are compared by their mean.</p>
        <div className="group-fields">
          {rows.map(({ run, group, seedGroup }) => (
            <label key={run.id} className="row">
              <span className="grow name">{labelOf(run)}</span>
              <input
                className="field"
                data-autofocus
                list={suggestions}
                maxLength={200}
                placeholder={seedGroup ? `Seed of ${seedGroup}` : 'No group'}
                value={group}
                onChange={(event) => setTyped({ ...typed, [run.id]: event.target.value })}
              />
            </label>
          ))}
        </div>
        <datalist id={suggestions}>
          {[...new Set(rows.map(({ group }) => group.trim()))].filter(Boolean).map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <FormError error={save.error} />
        <div className="actions">
          <button
            type="button"
            className="button"
            disabled={rows.every(({ group }) => group === '')}
            onClick={() => setTyped(Object.fromEntries(rows.map(({ run }) => [run.id, ''])))}
          >
            Clear all
          </button>
          <button className="button primary" disabled={save.isBusy}>
            Save
          </button>
        </div>
      </form>
    </Dialog>
  )
}
