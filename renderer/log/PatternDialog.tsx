import { useState } from 'react'
import { formatValue, plural } from '@shared/display'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import { openRun } from '../route'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { TextField } from '../ui/TextField'

interface Props {
  runId: string
  log: number
  onClose(): void
}

/** For a number whose lines differ too much to be of one kind. */
export function PatternDialog({ runId, log, onClose }: Props) {
  const [name, setName] = useState('')
  const [template, setTemplate] = useState('')
  const preview = useRequest('patterns.preview', template.trim() === '' ? null : { log, template })
  const found = template.trim() === '' || preview.error ? undefined : preview.data
  const save = useAction(async () => {
    await request('patterns.add', { run: runId, pattern: { name, template } })
    openRun(runId)
  })

  return (
    <Dialog title="Add a pattern" onClose={onClose}>
      <form className="form" onSubmit={save.run}>
        <TextField
          label="Name"
          required
          maxLength={80}
          data-autofocus
          value={name}
          onChange={setName}
        />
        <label className="labelled">
          <span>Pattern</span>
          <input
            className="field code"
            required
            maxLength={200}
            spellCheck={false}
            placeholder="overlap came to {value}"
            value={template}
            onChange={(event) => setTemplate(event.target.value)}
          />
          <span className="muted">
            The text around the number. <code>{'{value}'}</code> stands for the number, and{' '}
            <code>{'{}'}</code> for any other.
          </span>
        </label>
        <div className="card pattern-preview" role="group" aria-label="Matches" tabIndex={0}>
          {found?.matches.map(({ line, value }, index) => (
            <div key={index} className="row">
              <span className="log-text grow clip muted">{line}</span>
              <strong>{formatValue(value, 6)}</strong>
            </div>
          ))}
          {!found?.count && (
            <p className="muted">
              {found ? 'No line matches.' : (preview.error ?? 'The matching lines will show here.')}
            </p>
          )}
        </div>
        <FormError error={save.error} />
        <div className="actions">
          <span className="muted grow">
            {found &&
              `${plural(found.count, 'line')}${found.whole ? '' : ' in the start of the log'}. `}
            It applies to this run and to all future ones.
          </span>
          <button className="button primary" disabled={save.isBusy || !found}>
            Add series
          </button>
        </div>
      </form>
    </Dialog>
  )
}
