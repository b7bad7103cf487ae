import { useEffect, useEffectEvent, useState } from 'react'

const MAX_NUMBER_LENGTH = 40

export interface LogSelection {
  row: number
  /** Of its first digit. Null if more than a number is selected, or none. */
  column: number | null
}

function currentSelection(): LogSelection | null {
  const selection = getSelection()
  const range = selection && !selection.isCollapsed ? selection.getRangeAt(0) : null
  const text = range?.startContainer.parentElement?.closest<HTMLElement>('.log-text[data-row]')
  if (!range || !text) return null
  const before = new Range()
  before.setStart(text, 0)
  before.setEnd(range.startContainer, range.startOffset)
  const selected = range.toString()
  // The digits of a name such as `top5` or `float32` are not the number.
  const digit = selected.search(/(?<![\p{L}\d])(?:\d|nan|inf)/iu)
  const isNumber = digit >= 0 && selected.length <= MAX_NUMBER_LENGTH
  return {
    row: Number(text.dataset.row),
    column: isNumber ? before.toString().length + digit : null,
  }
}

/** What the user has selected in the log view. */
export function useLogSelection(onSelect: () => void): LogSelection | null {
  const [selection, setSelection] = useState<LogSelection | null>(null)
  const notify = useEffectEvent(onSelect)
  useEffect(() => {
    function update() {
      const current = currentSelection()
      setSelection(current)
      if (current) notify()
    }
    document.addEventListener('selectionchange', update)
    return () => document.removeEventListener('selectionchange', update)
  }, [])
  return selection
}
