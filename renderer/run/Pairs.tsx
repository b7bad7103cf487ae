import { Fragment, type ReactNode } from 'react'

export type Pair = [name: string, value: ReactNode]

/** A card of names and values. Those without a value are left out. */
export function Pairs({ title, pairs }: { title: string; pairs: Pair[] }) {
  const known = pairs.filter(
    ([, value]) => value !== null && value !== undefined && value !== false,
  )
  if (known.length === 0) return null
  return (
    <section className="card" aria-label={title}>
      <h2>{title}</h2>
      <dl className="pairs">
        {known.map(([name, value], index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  )
}
