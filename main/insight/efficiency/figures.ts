// Figures: numbers that carry their source, or the inputs that they were derived from.
import type { Figure, FigureUnit } from '@shared/efficiency'
import { describeSource, FACT_WORDS } from '@shared/facts'
import type { FactKey } from '@shared/model'
import type { Facts } from './facts'

/** A figure that comes straight from a source. `need` names what is missing if it has no value. */
export function measured(
  label: string,
  unit: FigureUnit,
  value: number | null,
  source: string,
  need = label,
): Figure {
  const isKnown = value !== null && Number.isFinite(value)
  return {
    label,
    unit,
    value: isKnown ? value : null,
    source: isKnown ? source : null,
    inputs: [],
    missing: isKnown ? [] : [need],
  }
}

export function factFigure(facts: Facts, key: FactKey, unit: FigureUnit = 'count'): Figure {
  const fact = facts[key]
  return measured(
    FACT_WORDS[key],
    unit,
    fact ? Number(fact.value) : null,
    fact ? describeSource(fact) : '',
  )
}

/** It has a value only if all its inputs have one. */
export function derived(
  label: string,
  unit: FigureUnit,
  formula: string,
  inputs: Figure[],
  compute: (...values: number[]) => number,
): Figure {
  const missing = [...new Set(inputs.flatMap((input) => input.missing))]
  const value = missing.length === 0 ? compute(...inputs.map((input) => input.value!)) : NaN
  if (missing.length === 0 && !Number.isFinite(value)) missing.push('inputs above zero')
  return {
    label,
    unit,
    value: Number.isFinite(value) ? value : null,
    source: formula,
    inputs: inputs.map(({ inputs: _inputs, missing: _missing, ...quantity }) => quantity),
    missing,
  }
}

/** The first that has a value, or else the last, which then says what it needs. */
export const firstKnown = (...figures: Figure[]): Figure =>
  figures.find(({ value }) => value !== null) ?? figures.at(-1)!
