import { useState } from 'react'
import type { Limits } from '@shared/layout'
import { parseTypedNumber } from '@shared/typed-number'
import { FormError } from './FormError'

interface Props {
  label: string
  limits: Limits
  onChange(limits: Limits): void
}

/** Null if nothing is typed, and NaN if it is no number. */
function numberIn(text: string): number | null {
  try {
    return text.trim() === '' ? null : (parseTypedNumber(text) ?? NaN)
  } catch {
    return NaN
  }
}

/** The two ends of a range. One that is left empty follows the data. */
export function LimitsField({ label, limits, onChange }: Props) {
  const [texts, setTexts] = useState(limits.map((end) => String(end ?? '')))
  const [error, setError] = useState<string | null>(null)

  function change(at: number, input: HTMLInputElement) {
    const typed = texts.with(at, input.value)
    const [from = null, to = null] = typed.map(numberIn)
    const isNumber = !Number.isNaN(from) && !Number.isNaN(to)
    const rises = from === null || to === null || from < to
    for (const one of input.parentElement!.querySelectorAll('input')) one.setCustomValidity('')
    const fault = !isNumber
      ? 'Type a number, such as 0.5 or 2e4.'
      : rises
        ? ''
        : 'The range must rise.'
    input.setCustomValidity(fault)
    setError(fault || null)
    setTexts(typed)
    if (isNumber && rises) onChange([from, to])
  }

  return (
    <div className="labelled" role="group" aria-label={label}>
      <span>{label}</span>
      <div className="row">
        {['from', 'to'].map((end, at) => (
          <input
            key={end}
            className="field grow"
            aria-label={`${label} ${end}`}
            placeholder={end}
            value={texts[at]}
            onChange={({ target }) => change(at, target)}
          />
        ))}
      </div>
      <FormError error={error} />
    </div>
  )
}
