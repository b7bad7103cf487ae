import { useId } from 'react'
import { plural } from '@shared/display'
import { faultOfPattern, seriesOfEntry } from '@shared/metric-patterns'
import type { RunOverview } from '@shared/model'
import { useRequest } from '../api/queries'
import { PointedProblem } from '../ui/PointedProblem'

const MAX_OFFERED = 50

/** What an entry stands for in the run, or what is wrong with it. */
function Meaning({ entry, run }: { entry: string; run: RunOverview }) {
  const series = seriesOfEntry(entry, run.series)
  const { data, asked } = useRequest(
    'expressions.check',
    series ? null : { run: run.id, formula: entry },
  )
  if (!series) return data && asked && <PointedProblem typed={asked.formula} problem={data} />
  if (series[0]?.key === entry) return null
  if (series.length === 0)
    return <p className="bad">{faultOfPattern(entry) ?? 'It fits no series of this run.'}</p>
  return (
    <p className="muted clip name">
      {plural(series.length, 'line')}:{' '}
      {series
        .slice(0, 5)
        .map(({ key }) => key)
        .join(', ')}
    </p>
  )
}

function Entry({
  text,
  label,
  run,
  onChange,
}: {
  text: string
  label: string
  run: RunOverview
  onChange(text: string): void
}) {
  const list = useId()
  const offered = run.series.filter(
    ({ key }) => key !== text && key.toLowerCase().includes(text.toLowerCase()),
  )
  return (
    <>
      <input
        className="field code"
        aria-label={label}
        placeholder="loss, layers.*.norm, /acc$/ or exp(loss)"
        spellCheck={false}
        list={list}
        value={text}
        data-autofocus
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={list}>
        {offered.slice(0, MAX_OFFERED).map(({ key }) => (
          <option key={key} value={key} />
        ))}
      </datalist>
      {text.trim() !== '' && <Meaning entry={text.trim()} run={run} />}
    </>
  )
}

interface Props {
  entries: string[]
  run: RunOverview
  onChange(entries: string[]): void
}

/** There is always an empty entry at the end, for one more. */
export function MetricsField({ entries, run, onChange }: Props) {
  const shown = entries.at(-1) === '' ? entries : [...entries, '']
  return (
    <div className="labelled metrics-field">
      <span>Metrics</span>
      {shown.map((text, at) => (
        <Entry
          key={at}
          text={text}
          label={`Metric ${at + 1}`}
          run={run}
          onChange={(typed) => onChange(shown.with(at, typed))}
        />
      ))}
    </div>
  )
}
