import { useState } from 'react'
import type { TableFormat } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import { useRequest } from '../api/queries'
import { Dialog } from '../ui/Dialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { saveBlob } from '../ui/save-blob'
import { Tabs } from '../ui/Tabs'

const LABELS: Record<TableFormat, string> = { markdown: 'Markdown', latex: 'LaTeX', csv: 'CSV' }
const EXTENSIONS: Record<TableFormat, string> = { markdown: 'md', latex: 'tex', csv: 'csv' }

/** The table of scores as text, with the choices that are made on the screen. */
export function TableDialog({
  compared,
  onClose,
}: {
  compared: Payload<'runs.compare'>
  onClose(): void
}) {
  const [format, setFormat] = useState<TableFormat>('markdown')
  const [copied, setCopied] = useState<string>()
  const { data, asked, error } = useRequest('runs.compareTable', {
    ...compared,
    limit: undefined,
    format,
  })
  const text = asked?.format === format ? data : undefined
  const copying = useAction(() => navigator.clipboard.writeText(text!).then(() => setCopied(text)))
  return (
    <Dialog title="The table as text" onClose={onClose}>
      <Tabs labels={LABELS} selected={format} onSelect={setFormat} />
      <pre className="card table-text" role="tabpanel" aria-label={LABELS[format]} tabIndex={0}>
        {text}
      </pre>
      <FormError error={error ?? copying.error} />
      <div className="actions">
        <button
          className="button"
          disabled={!text}
          onClick={() => saveBlob(new Blob([text!]), `comparison.${EXTENSIONS[format]}`)}
        >
          Save
        </button>
        <button className="button primary" disabled={!text} onClick={copying.run}>
          {text && copied === text ? 'Copied' : 'Copy'}
        </button>
      </div>
    </Dialog>
  )
}
