import './export.css'
import { useState } from 'react'
import { formatPercent, plural } from '@shared/display'
import { EXPORT_FORMATS, type ExportFormat } from '@shared/export'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { ProgressBar } from '../ui/ProgressBar'
import { useDownload } from './use-download'

/** A patch is saved from the Code tab, where a run has one, and a web page with Share. */
const FORMATS = EXPORT_FORMATS.filter((format) => format !== 'patch' && format !== 'html')

const FORMAT_WORDS: Record<(typeof FORMATS)[number], { name: string; use: string }> = {
  csv: { name: 'CSV', use: 'Every point, a column per metric. For a spreadsheet or pandas.' },
  jsonl: { name: 'JSON lines', use: 'Every point, with the text of printed dicts. For scripts.' },
  parquet: { name: 'Parquet', use: 'The same table as the CSV, typed and small. For notebooks.' },
  summary: { name: 'Summary', use: 'Counts, the latest values and the step time, as JSON.' },
  passport: {
    name: 'Passport',
    use: 'One page in Markdown: what ran, its results, cost and ending.',
  },
  'passport-json': { name: 'Passport, JSON', use: 'The same page, for scripts.' },
  bundle: { name: 'Bundle', use: 'Everything, with logs and notes. Opens in another Stepwatch.' },
}

export function ExportDialog({ runs, onClose }: { runs: string[]; onClose(): void }) {
  const [format, setFormat] = useState<ExportFormat>('csv')
  const [withSystem, setWithSystem] = useState(false)
  const { run, isBusy, error, share } = useDownload({ runs, format, withSystem }, onClose)

  return (
    <Dialog
      title={`Export ${runs.length === 1 ? 'run' : plural(runs.length, 'run')}`}
      onClose={onClose}
    >
      <form className="form" onSubmit={run}>
        <fieldset className="export-formats" aria-label="Format" disabled={isBusy}>
          {FORMATS.map((one) => (
            <label key={one}>
              <input
                type="radio"
                name="format"
                checked={one === format}
                data-autofocus={one === format || undefined}
                onChange={() => setFormat(one)}
              />
              <strong>{FORMAT_WORDS[one].name}</strong>
              <span className="muted">{FORMAT_WORDS[one].use}</span>
            </label>
          ))}
        </fieldset>
        <label className="row">
          <input
            type="checkbox"
            checked={withSystem || format === 'bundle'}
            disabled={isBusy || format === 'bundle'}
            onChange={(event) => setWithSystem(event.target.checked)}
          />
          With the samples of CPU, memory and GPUs
        </label>
        {isBusy && <ProgressBar share={share} color="var(--accent)" label="Export progress" />}
        <FormError error={error} />
        <div className="actions">
          <span className="grow muted">
            {isBusy ? `Exporting ${formatPercent(share)}` : 'Access tokens are masked.'}
          </span>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={isBusy}>
            Export
          </button>
        </div>
      </form>
    </Dialog>
  )
}
