import { useState } from 'react'
import { messageOf } from '@shared/errors'
import { parsePrice } from '@shared/facts'
import { FormError } from '../ui/FormError'
import { Section } from './Section'
import { changeSettings } from './settings'

export function PriceSection({ price }: { price: number | null }) {
  const [draft, setDraft] = useState<string | null>(null)
  const [error, setError] = useState<string | null>(null)

  function save() {
    if (draft === null) return
    try {
      changeSettings({ price: draft.trim() === '' ? null : parsePrice(draft) })
      setDraft(null)
      setError(null)
    } catch (failure) {
      setError(messageOf(failure))
    }
  }

  return (
    <Section title="Price" about="Gives the cost of every run that states no price of its own.">
      <label className="row">
        <input
          className="field price"
          inputMode="decimal"
          placeholder="None"
          value={draft ?? price ?? ''}
          onChange={(event) => setDraft(event.target.value)}
          onBlur={save}
          onKeyDown={(event) => event.key === 'Enter' && save()}
        />
        per GPU-hour
      </label>
      <FormError error={error} />
    </Section>
  )
}
