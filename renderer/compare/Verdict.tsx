import type { Comparison } from '@shared/comparison'
import { describeX } from '@shared/display'

export function Verdict({
  comparison: { verdict, winner, contenders },
}: {
  comparison: Comparison
}) {
  const name = contenders[winner ?? -1]?.name
  const at = name ? verdict.indexOf(`, ${name} has the `) + 2 : 0
  return (
    <p className="card verdict name" role="status">
      {verdict.slice(0, at)}
      {name && <strong>{name}</strong>}
      {verdict.slice(at + (name?.length ?? 0))}
    </p>
  )
}

/** The last rows of a comparison by best: where each run was at its best, and its checkpoint there. */
export function BestPlaces({ comparison: { byBest, contenders } }: { comparison: Comparison }) {
  if (!byBest) return null
  const placesOf = contenders.map(({ runs }) =>
    byBest.places.filter(({ run }) => runs.some(({ id }) => id === run)),
  )
  return (
    <>
      <tr>
        <th scope="row">Best at</th>
        {placesOf.map((places, at) => {
          const text = places
            .map(({ x }, index) => describeX(byBest.axis, x).replace(index > 0 ? /^\w+ / : /^/, ''))
            .join('; ')
          return (
            <td key={at} title={text}>
              {text}
            </td>
          )
        })}
      </tr>
      {byBest.places.some(({ checkpoint }) => checkpoint) && (
        <tr>
          <th scope="row">Checkpoint</th>
          {placesOf.map((places, at) => (
            <td key={at}>
              {places.map(({ run, checkpoint }) => (
                <div key={run} className="clip name" title={checkpoint?.path}>
                  {checkpoint ? checkpoint.path.split(/[\\/]/).at(-1) : 'none there'}
                  {checkpoint?.exists === false && ' (gone)'}
                </div>
              ))}
            </td>
          ))}
        </tr>
      )}
    </>
  )
}
