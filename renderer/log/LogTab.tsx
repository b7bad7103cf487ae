import './log.css'
import { useEffect, useState, type KeyboardEvent } from 'react'
import { formatCount } from '@shared/display'
import { isLive, type Pattern, type RunDetail } from '@shared/model'
import { suggestPattern } from '@shared/patterns'
import { request } from '../api/bridge'
import type { LogJump } from '../route'
import { EmptyState } from '../ui/EmptyState'
import { IconButton } from '../ui/Icon'
import { toastError } from '../ui/Toasts'
import { LogView } from './LogView'
import { PatternDialog } from './PatternDialog'
import { useLogSearch } from './use-log-search'

/** A pattern for the number that is selected in the log, if one is. */
function patternOfSelection(): Pattern | null {
  const selection = getSelection()
  const range = selection && !selection.isCollapsed ? selection.getRangeAt(0) : null
  const row = range?.startContainer.parentElement?.closest('.log-text')
  const digit = range?.toString().search(/\d|nan|inf/i) ?? -1
  if (!range || !row || digit < 0 || range.toString().length > 40) return null
  const before = new Range()
  before.setStart(row, 0)
  before.setEnd(range.startContainer, range.startOffset)
  return suggestPattern(row.textContent ?? '', before.toString().length + digit)
}

function useSelectedPattern(): Pattern | null {
  const [pattern, setPattern] = useState<Pattern | null>(null)
  useEffect(() => {
    const update = () => setPattern(patternOfSelection())
    document.addEventListener('selectionchange', update)
    return () => document.removeEventListener('selectionchange', update)
  }, [])
  return pattern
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
  const [teaching, setTeaching] = useState<Pattern | null>(null)
  const { rows, isComplete } = useLogSearch(log, text, round)
  const selected = useSelectedPattern()

  function show(row: number | undefined) {
    if (row === undefined) return
    setFollows(false)
    setTarget({ row })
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
        {!selected && <span className="muted clip">Select a number to chart it</span>}
        <button
          className={selected ? 'button primary' : 'button'}
          onClick={() => setTeaching(selected ?? { name: '', template: '' })}
        >
          {selected ? 'Chart this number…' : 'Add a pattern…'}
        </button>
        <button
          className="button"
          aria-pressed={follows}
          onClick={() => (follows ? show(Infinity) : setFollows(true))}
        >
          Follow
        </button>
      </div>
      <LogView
        log={log}
        run={run.id}
        target={target}
        wanted={text}
        follows={follows}
        onFollowChange={setFollows}
      />
      {teaching && (
        <PatternDialog
          runId={run.id}
          log={log}
          suggestion={teaching}
          onClose={() => setTeaching(null)}
        />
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
