import { formatCount } from '@shared/display'

const SHOWN_FROM = 10

interface Props {
  /** How many there are to choose from. A few need no filter. */
  count: number
  /** What is counted, in the plural. */
  noun: string
  value: string
  onChange(value: string): void
}

export function ChartFilter({ count, noun, value, onChange }: Props) {
  if (count < SHOWN_FROM) return null
  return (
    <input
      className="field chart-filter"
      type="search"
      aria-label="Filter charts"
      placeholder={`Filter ${formatCount(count)} ${noun}`}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  )
}
