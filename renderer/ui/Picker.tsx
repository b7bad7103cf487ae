import { useEffect, useId, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { Dialog } from './Dialog'
import { paletteColor } from '@shared/charts/palette'

export interface Choice {
  id: string
  label: string
  /** Searched as well as the label. */
  words?: string
  detail?: ReactNode
  color?: number
  choose(): void
}

const MAX_SHOWN = 60

/** A list that is narrowed by typing and chosen from with the arrows. */
export function Picker({
  title,
  choices,
  onClose,
}: {
  title: string
  choices: Choice[]
  onClose(): void
}) {
  const [text, setText] = useState('')
  const [index, setIndex] = useState(0)
  const list = useRef<HTMLUListElement>(null)
  const listId = useId()
  const wanted = text.toLowerCase().trim()
  const begins = ({ label }: Choice) => Number(label.toLowerCase().startsWith(wanted))
  const shown = choices
    .filter(({ label, words = '' }) =>
      wanted.split(/\s+/).every((word) => `${label} ${words}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => begins(b) - begins(a))
    .slice(0, MAX_SHOWN)

  useEffect(() => {
    list.current!.children[index]?.scrollIntoView({ block: 'nearest' })
  }, [index])

  function choose(choice: Choice | undefined) {
    if (!choice) return
    // Closing gives the focus back, which must come before a choice that moves it.
    list.current!.closest('dialog')!.close()
    onClose()
    choice.choose()
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step) setIndex((index + step + shown.length) % shown.length || 0)
    else if (event.key === 'Enter') choose(shown[index])
    else return
    event.preventDefault()
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <input
        className="field"
        role="combobox"
        aria-label={title}
        aria-expanded
        aria-controls={listId}
        aria-activedescendant={shown[index] && `${listId}-${index}`}
        data-autofocus
        spellCheck={false}
        value={text}
        onChange={(event) => {
          setText(event.target.value)
          setIndex(0)
        }}
        onKeyDown={onKeyDown}
      />
      <ul ref={list} id={listId} className="picker" role="listbox" aria-label="Matches">
        {shown.map((choice, at) => (
          <li
            key={choice.id}
            id={`${listId}-${at}`}
            className="row"
            role="option"
            aria-selected={at === index}
            onClick={() => choose(choice)}
          >
            {choice.color !== undefined && (
              <span className="dot" style={{ background: paletteColor(choice.color) }} />
            )}
            <span className="grow clip name">{choice.label}</span>
            <span className="muted">{choice.detail}</span>
          </li>
        ))}
        {shown.length === 0 && (
          <li className="muted" role="option" aria-disabled aria-selected={false}>
            Nothing matches.
          </li>
        )}
      </ul>
    </Dialog>
  )
}
