import './files.css'
import { useState } from 'react'
import { formatBytes } from '@shared/display'
import type { RunDetail } from '@shared/model'
import { describeContents, EVIDENCE_WORDS } from '@shared/run-file-words'
import { typedPath } from '../add-run/typed-path'
import { request } from '../api/bridge'
import { ConfirmDialog } from '../ui/ConfirmDialog'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { toastError } from '../ui/Toasts'
import { CopyPath, shortener } from './CopyPath'

function AddFile({ run }: { run: RunDetail }) {
  const [path, setPath] = useState('')
  const add = useAction(async () => {
    await request('runs.watch', { run: run.id, path: typedPath(path) })
    setPath('')
  })
  return (
    <form onSubmit={add.run}>
      <div className="row">
        <input
          className="field code grow"
          aria-label="A file or folder of this run"
          placeholder="A file or folder that this run writes"
          spellCheck={false}
          required
          value={path}
          onChange={(event) => setPath(event.target.value)}
        />
        <button className="button" disabled={add.isBusy}>
          Add
        </button>
      </div>
      <FormError error={add.error} />
    </form>
  )
}

export function FilesTab({ run }: { run: RunDetail }) {
  const [doomed, setDoomed] = useState<string | null>(null)
  const { fileList, candidateFiles } = run
  const short = shortener(run, [...fileList.map(({ path }) => path), ...candidateFiles])
  const hasEvidence = fileList.some(({ evidence }) => evidence)
  return (
    <div className="files-tab">
      <section className="card" aria-label="Files">
        <table className="file-table">
          <thead>
            <tr>
              <th>File</th>
              <th>What came from it</th>
              {hasEvidence && <th>Why it is this run's</th>}
              <th className="numeric">Read</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {fileList.map((file, index) => (
              <tr key={index}>
                <td>
                  <CopyPath path={file.path} shown={short(file.path)} />
                </td>
                <td title={file.metrics.join(', ')}>{describeContents(file)}</td>
                {hasEvidence && (
                  <td className="muted">
                    {file.evidence ? EVIDENCE_WORDS[file.evidence] : 'Its own output'}
                  </td>
                )}
                <td className="numeric muted">{formatBytes(file.bytes)}</td>
                <td className="numeric">
                  {file.canRemove && (
                    <button
                      className="link-button"
                      aria-label={`Remove ${short(file.path)}`}
                      onClick={() => setDoomed(file.path)}
                    >
                      Remove
                    </button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {run.source.kind !== 'stored' && <AddFile run={run} />}
      </section>
      {candidateFiles.length > 0 && (
        <section className="card" aria-label="Written while it ran">
          <h2>Written while it ran</h2>
          <p className="muted">Nothing shows that this run wrote these, and not another job.</p>
          {candidateFiles.map((path) => (
            <div key={path} className="row candidate">
              <span className="grow">
                <CopyPath path={path} shown={short(path)} />
              </span>
              <button
                className="link-button"
                aria-label={`Add ${short(path)}`}
                onClick={() => request('runs.watch', { run: run.id, path }).catch(toastError)}
              >
                Add to this run
              </button>
            </div>
          ))}
        </section>
      )}
      {doomed && (
        <ConfirmDialog
          title={`Remove ${short(doomed)} from this run?`}
          verb="Remove"
          onConfirm={() => request('runs.unwatch', { run: run.id, path: doomed })}
          onClose={() => setDoomed(null)}
        >
          What was read from it leaves the catalog. The file itself stays, and can be added again.
        </ConfirmDialog>
      )}
    </div>
  )
}
