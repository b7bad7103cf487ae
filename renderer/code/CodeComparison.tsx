import './code.css'
import { useState } from 'react'
import type { ChangedValue } from '@shared/code'
import { fullName } from '@shared/display'
import type { RunSummary } from '@shared/model'
import { useRequest } from '../api/queries'
import { EmptyState } from '../ui/EmptyState'
import { Diff } from './Diff'

function Values({ title, names, rows }: { title: string; names: string[]; rows: ChangedValue[] }) {
  if (rows.length === 0) return null
  return (
    <table className="changed-values">
      <thead>
        <tr>
          {[title, ...names].map((text, index) => (
            <th key={index}>{text}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row[0]}>
            {row.map((value, index) => (
              <td key={index} className={value === null ? 'muted' : undefined}>
                {value ?? 'none'}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

/** The baseline against one other run. */
export function CodeComparison({ runs: [first, ...others] }: { runs: RunSummary[] }) {
  const [chosen, setChosen] = useState<string>()
  const second = others.find(({ id }) => id === chosen) ?? others[0]
  const { data, error } = useRequest(
    'runs.compareCode',
    second ? { first: first!.id, second: second.id } : null,
  )
  if (!second) return <EmptyState title="Add a second run to compare their code" />
  const names = [first!, second].map(fullName)
  const { commits, files } = data ?? {}
  const lacksCommits = commits?.every(Boolean) && commits[0] !== commits[1] && !files
  return (
    <section className="card code-card" aria-label="Code">
      <div className="row">
        <p className="grow name">{error ?? data?.summary ?? 'Comparing…'}</p>
        {others.length > 1 && (
          <select
            aria-label={`Compare ${names[0]} with`}
            value={second.id}
            onChange={(event) => setChosen(event.target.value)}
          >
            {others.map((run) => (
              <option key={run.id} value={run.id}>
                With {fullName(run)}
              </option>
            ))}
          </select>
        )}
      </div>
      <Values title="Package" names={names} rows={data?.packages ?? []} />
      <Values title="Environment" names={names} rows={data?.environment ?? []} />
      {files && <h2>From the first commit to the second</h2>}
      {files?.map(({ path, text }) => (
        <Diff key={path} title={path} text={text} />
      ))}
      {lacksCommits && (
        <p className="muted">
          What changed between the commits shows while their repository can be reached.
        </p>
      )}
      {!!data?.uncommitted.length && <h2>Uncommitted changes that differ</h2>}
      {data?.uncommitted.map(({ path, first: ours, second: theirs }) => (
        <div key={`${second.id} ${path}`} className="diff-pair">
          {[ours, theirs].map((text, side) =>
            text === null ? (
              <p key={side} className="muted name">
                {names[side]} has {path} as committed.
              </p>
            ) : (
              <Diff key={side} title={`${path} in ${names[side]}`} text={text} />
            ),
          )}
        </div>
      ))}
    </section>
  )
}
