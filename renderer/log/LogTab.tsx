import './log.css'
import { useEffect, useState, type KeyboardEvent } from 'react'
import { formatCount } from '@shared/display'
import { isLive, type RunDetail } from '@shared/model'
import { request } from '../api/bridge'
import { useRequest } from '../api/queries'
import type { LogJump } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'
import { LogView } from './LogView'
import { NumberChoices } from './NumberChoices'
import { PatternDialog } from './PatternDialog'
import { ReadingPanel } from './ReadingPanel'
import { useLogSearch } from './use-log-search'
import { useLogSelection, type LogSelection } from './use-log-selection'

/** What the selected number was taken for, and the choice to take it for something else. */
function SelectedNumber({
  run,
  log,
  selection,
}: {
  run: string
  log: number
  selection: LogSelection | null
}) {
  const { row = 0, column = null } = selection ?? {}
  const place = column === null ? null : { run, log, row, column }
  const { data, asked } = useRequest('logs.explainNumber', place, { runs: [run], minAgeMs: 1000 })
  if (!place || asked?.row !== row || asked.column !== column)
    return <span className="muted clip">Select a number to chart it</span>
  if (!data) return <span className="muted clip">Only a pattern can read this number</span>
  return <NumberChoices run={run} {...data} />
}

interface LogProps {
  run: RunDetail
  log: number
  jump: LogJump | null
  onChooseLog(log: number): void
}

function Log({ run, log, jump, onChooseLog }: LogProps) {
  const [follows, setFollows] = useState(jump === null)
  const [target, setTarget] = useState<{ row: number } | null>(null)
  const [text, setText] = useState('')
  const [round, setRound] = useState(0)
  const [explains, setExplains] = useState(false)
  const [addsPattern, setAddsPattern] = useState(false)
  const { rows, isComplete } = useLogSearch(log, text, round)
  // New lines would carry the selected one away.
  const selection = useLogSelection(() => setFollows(false))

  function show(row: number | undefined) {
    if (row === undefined) return
    setFollows(false)
    setTarget({ row })
  }

  function follow() {
    getSelection()?.removeAllRanges()
    setFollows(true)
  }

  useEffect(() => {
    if (!jump) return
    const row = 'row' in jump ? Promise.resolve(jump.row) : request('logs.rowAt', jump)
    row.then(show, toastError)
  }, [jump])

  const [shownSearch, setShownSearch] = useState('')
  if (text !== shownSearch && (rows.length > 0 || text === '')) {
    setShownSearch(text)
    show(rows[0])
  }

  const position = rows.indexOf(target?.row ?? -1)
  function step(direction: 1 | -1) {
    // A live log may have gained matches since the search.
    if (position === rows.length - 1 && isLive(run.state)) setRound(round + 1)
    show(rows.at((position + direction) % rows.length))
  }
  const onKeyDown = (event: KeyboardEvent) => event.key === 'Enter' && step(event.shiftKey ? -1 : 1)
  const tally =
    rows.length > 0
      ? `${formatCount(position + 1)} of ${formatCount(rows.length)}${isComplete ? '' : '+'}`
      : isComplete
        ? 'No matches'
        : 'Searching…'

  return (
    <div className="log-tab">
      <div className="row">
        {run.logs.length > 1 && (
          <select
            aria-label="Log file"
            value={log}
            onChange={(event) => onChooseLog(Number(event.target.value))}
          >
            {run.logs.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
        <input
          className="field log-search"
          type="search"
          aria-label="Search the log"
          placeholder="Search the log"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {text !== '' && (
          <>
            <IconButton
              icon="up"
              label="Previous match"
              isDisabled={rows.length === 0}
              onClick={() => step(-1)}
            />
            <IconButton
              icon="down"
              label="Next match"
              isDisabled={rows.length === 0}
              onClick={() => step(1)}
            />
          </>
        )}
        <span className="muted grow clip">{text !== '' && tally}</span>
        <SelectedNumber run={run.id} log={log} selection={selection} />
        <button className="button" aria-pressed={explains} onClick={() => setExplains(!explains)}>
          How it was read
        </button>
        <button
          className="button"
          aria-pressed={follows}
          onClick={() => (follows ? show(Infinity) : follow())}
        >
          Follow
        </button>
      </div>
      <div className="log-and-panel">
        <LogView
          log={log}
          run={run.id}
          target={target}
          wanted={text}
          follows={follows}
          onFollowChange={setFollows}
        />
        {explains && (
          <ReadingPanel
            run={run}
            log={log}
            onShow={(offset) => request('logs.rowAt', { log, offset }).then(show, toastError)}
            onAddPattern={() => setAddsPattern(true)}
          />
        )}
      </div>
      {addsPattern && (
        <PatternDialog runId={run.id} log={log} onClose={() => setAddsPattern(false)} />
      )}
    </div>
  )
}

export function LogTab({ run, jump }: { run: RunDetail; jump: LogJump | null }) {
  const [chosen, setChosen] = useState<{ log: number; after: LogJump | null } | null>(null)
  const firstWithText = run.logs.find(({ bytes }) => bytes > 0)
  if (run.logs.length === 0)
    return <EmptyState title="No log">The files of this run hold only metrics.</EmptyState>
  if (!firstWithText)
    return (
      <EmptyState title={isLive(run.state) ? 'Nothing has been printed yet' : 'The log is empty'} />
    )
  const log = (chosen?.after === jump ? chosen.log : jump?.log) ?? firstWithText.id
  return (
    <Log
      key={log}
      run={run}
      log={log}
      jump={jump?.log === log ? jump : null}
      onChooseLog={(next) => setChosen({ log: next, after: jump })}
    />
  )
}
