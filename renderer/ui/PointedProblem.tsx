import type { FilterProblem } from '@shared/run-table'

/** What was typed, with its mistake marked, and what is wrong there. */
export function PointedProblem({
  typed,
  problem: { text, from, to },
}: {
  typed: string
  problem: FilterProblem
}) {
  return (
    <p className="filter-problem" role="alert">
      {to > from && (
        <code>
          {typed.slice(0, from)}
          <mark>{typed.slice(from, to) || ' '}</mark>
          {typed.slice(to)}
        </code>
      )}
      <span className="bad">{text}</span>
    </p>
  )
}
