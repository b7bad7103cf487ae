import './curate.css'
import { useState } from 'react'
import { shallow } from 'zustand/shallow'
import { plural } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { currentRuns } from '../api/runs'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { COLOR_NAMES, COLORS, paletteColor } from '@shared/charts/palette'
import { TextField } from '../ui/TextField'
import { labelRuns } from './changes'
import { editedLabels, type EditForm } from './edits'

/** For several runs it changes only what they share, and adds to the rest. */
export function EditRunsDialog({ runs, onClose }: { runs: RunSummary[]; onClose(): void }) {
  const only = runs.length === 1 ? runs[0] : undefined
  const opened: EditForm = {
    name: only?.name ?? '',
    replaced: '',
    project: (runs.every(({ project }) => project === runs[0]!.project) && runs[0]!.project) || '',
    tags: runs[0]!.tags.filter((tag) => runs.every((run) => run.tags.includes(tag))).join(', '),
    notes: only?.notes ?? '',
    color: only ? only.color % COLORS : null,
  }
  const [form, setForm] = useState(opened)
  const { name, replaced, project, tags, notes, color } = form
  const change = (fields: Partial<EditForm>) => setForm({ ...form, ...fields })
  const isChanged = !shallow(form, opened)

  const save = useAction(async () => {
    const current = runs.map((run) => currentRuns().byId.get(run.id) ?? run)
    if (isChanged)
      await labelRuns('Changed', current, (run) => editedLabels(run, opened, form, !!only))
    onClose()
  })

  return (
    <Dialog
      title={`Edit ${only?.name ?? plural(runs.length, 'run')}`}
      hasUnsaved={isChanged}
      onClose={onClose}
    >
      <form className="form" onSubmit={save.run}>
        <div className={only ? undefined : 'form-columns'}>
          {!only && (
            <TextField
              label="In their names, replace"
              placeholder="Empty adds a prefix"
              value={replaced}
              onChange={(text) => change({ replaced: text })}
            />
          )}
          <label className="labelled">
            <span>{only ? 'Name' : 'With'}</span>
            <input
              className="field"
              data-autofocus={only && true}
              maxLength={500}
              value={name}
              onChange={(event) => change({ name: event.target.value })}
            />
          </label>
        </div>
        <label className="labelled">
          <span>{only ? 'Tags' : 'Tags of all of them'}</span>
          <input
            className="field"
            data-autofocus
            placeholder="sweep, baseline"
            value={tags}
            onChange={(event) => change({ tags: event.target.value })}
          />
        </label>
        <TextField
          label="Project"
          placeholder="Its repository's or its folder's name"
          maxLength={200}
          value={project}
          onChange={(text) => change({ project: text })}
        />
        <label className="labelled">
          <span>{only ? 'Notes' : 'Add to their notes'}</span>
          <textarea
            className="field"
            rows={4}
            value={notes}
            onChange={(event) => change({ notes: event.target.value })}
          />
        </label>
        <FormError error={save.error} />
        <div className="actions">
          <div className="row grow" role="radiogroup" aria-label="Colour">
            {COLOR_NAMES.map((label, index) => (
              <input
                key={label}
                className="swatch"
                type="radio"
                name="color"
                aria-label={label}
                style={{ background: paletteColor(index) }}
                checked={color === index}
                onChange={() => change({ color: index })}
              />
            ))}
          </div>
          <button className="button primary" disabled={save.isBusy}>
            Save
          </button>
        </div>
      </form>
    </Dialog>
  )
}
