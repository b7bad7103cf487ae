// Measures of what one slot has held over the sampled lines of its kind.
import type { Row } from './evidence'
import { isPositionUse, type Slot, type Template } from './template'

export interface Column {
  at: number
  slot: Slot
  values: number[]
  isWhole: boolean
  rises: number
  falls: number
  /** Lines on which it stayed as it was. */
  stays: number
  /** Most of its rises are of one size. */
  isRegular: boolean
}

/** A kind of line that has come more than once. */
export interface Sample {
  template: Template
  rows: Row[]
  columns: Column[]
}

function columnOf(slot: Slot, at: number, rows: Row[]): Column {
  const values = rows.map((row) => row.values[at] ?? NaN)
  const changes = values.slice(1).map((value, index) => value - values[index]!)
  const rises = changes.filter((change) => change > 0).sort((a, b) => a - b)
  const usual = rises[rises.length >> 1] ?? 0
  const usualRises = rises.filter((rise) => Math.abs(rise - usual) <= usual * 1e-3).length
  return {
    at,
    slot,
    values,
    isWhole: values.every(Number.isSafeInteger),
    rises: rises.length,
    falls: changes.filter((change) => change < 0).length,
    stays: changes.filter((change) => change === 0).length,
    isRegular: usualRises >= 2 && usualRises >= 0.7 * rises.length,
  }
}

export const sampleOf = (template: Template, rows: Row[]): Sample => ({
  template,
  rows,
  columns: template.slots.map((slot, at) => columnOf(slot, at, rows)),
})

export const varies = ({ rises, falls }: Column): boolean => rises + falls > 0

export const isMonotone = ({ rises, falls }: Column): boolean => rises === 0 || falls === 0

export const positionsOf = ({ columns }: Sample): Column[] =>
  columns.filter(({ slot }) => isPositionUse(slot.use) && !slot.isRemark)

export const metricsOf = ({ columns }: Sample): Column[] =>
  columns.filter(({ slot }) => slot.use === 'metric')

/** How many of the gaps between the sample's lines hold a line of the other. */
export function gapsHolding({ rows }: Sample, other: Sample): number {
  const holdsOther = (from: number, to: number) =>
    other.rows.some(({ offset }) => offset > from && offset < to)
  return rows.slice(1).filter(({ offset }, at) => holdsOther(rows[at]!.offset, offset)).length
}
