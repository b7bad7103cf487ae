import { useState } from 'react'
import { formatCount, plural } from '@shared/display'
import { isLive, type RunDetail } from '@shared/model'
import type { ExplainedKind } from '@shared/reading'
import { useRequest } from '../api/queries'
import { FormError } from '../ui/FormError'
import { correct, NumberChoices, type ChosenNumber } from './NumberChoices'

/** Each explanation reads the log again. */
const REFRESH_MS = 3000
const FIRST_KINDS = 30
const FIRST_NUMBERS = 12

/** The kind's text, with the numbers of its first line. */
function KindText({ template, numbers }: ExplainedKind) {
  return template.split('{}').map((text, at) => (
    <span key={at}>
      {text}
      {numbers[at] && <b>{numbers[at].example}</b>}
    </span>
  ))
}

function NumberRow(chosen: ChosenNumber) {
  const { name, example, takenFor, why, isCorrected } = chosen.kind.numbers[chosen.slot]!
  const rename = (typed: string) =>
    typed.trim() !== '' && typed.trim() !== name && correct(chosen, 'metric', typed)
  return (
    <li className="reading-number">
      <div className="row">
        <code className="clip reading-example">{example}</code>
        {isCorrected && takenFor === 'metric' ? (
          <input
            key={name}
            className="field grow"
            aria-label={`Name of ${name}`}
            maxLength={80}
            defaultValue={name}
            onBlur={(event) => rename(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
          />
        ) : (
          <span className="grow clip" title={name}>
            {takenFor === 'nothing' ? '' : name}
          </span>
        )}
        <NumberChoices {...chosen} />
      </div>
      <p className="muted">
        {takenFor[0]!.toUpperCase() + takenFor.slice(1)}: {why}
      </p>
    </li>
  )
}

function Kind({ run, kind, onShow }: { run: string; kind: ExplainedKind; onShow(): void }) {
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? kind.numbers : kind.numbers.slice(0, FIRST_NUMBERS)
  return (
    <li className="reading-kind">
      <button className="row reading-line" title="Show its first line" onClick={onShow}>
        <code className="grow">
          <KindText {...kind} />
        </code>
        <span className="muted">{formatCount(kind.count)} ×</span>
      </button>
      <ul>
        {shown.map((_, slot) => (
          <NumberRow key={slot} run={run} kind={kind} slot={slot} />
        ))}
      </ul>
      {shown.length < kind.numbers.length && (
        <button className="link-button" onClick={() => setShowsAll(true)}>
          Show {formatCount(kind.numbers.length - shown.length)} more
        </button>
      )}
    </li>
  )
}

interface Props {
  run: RunDetail
  log: number
  onShow(offset: number): void
  onAddPattern(): void
}

/** Lists each kind of line of a log, and what each of its numbers was taken for. */
export function ReadingPanel({ run, log, onShow, onAddPattern }: Props) {
  const [limit, setLimit] = useState(FIRST_KINDS)
  const { data, error } = useRequest(
    'logs.explain',
    { run: run.id, log },
    { runs: [run.id], minAgeMs: isLive(run.state) ? REFRESH_MS : 0 },
  )
  const kinds = data?.kinds ?? []
  const unlisted = data?.omitted ?? 0
  return (
    <aside className="card reading-panel" aria-label="How the log was read">
      <p className="muted">
        A correction holds for every line of its kind, here and in later runs.
        {data && !data.isWhole && ' The counts are of the start and the end of this long log.'}
      </p>
      <FormError error={error} />
      {data && kinds.length === 0 && <p>No line of this log holds a number.</p>}
      <ul>
        {kinds.slice(0, limit).map((kind) => (
          <Kind key={kind.id} run={run.id} kind={kind} onShow={() => onShow(kind.offset)} />
        ))}
      </ul>
      {kinds.length > limit ? (
        <button className="link-button" onClick={() => setLimit(Infinity)}>
          Show {plural(kinds.length - limit, 'rarer kind')}
        </button>
      ) : (
        unlisted > 0 && (
          <p className="muted">
            {plural(unlisted, 'rarer kind')} not listed. Select a number in the log to correct it.
          </p>
        )
      )}
      <button className="link-button" onClick={onAddPattern}>
        Add a pattern…
      </button>
    </aside>
  )
}
