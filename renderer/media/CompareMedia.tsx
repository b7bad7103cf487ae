import './media.css'
import { useState } from 'react'
import { fullName } from '@shared/display'
import type { MediaSummary } from '@shared/media'
import type { RunSummary } from '@shared/model'
import { EmptyState } from '../ui/EmptyState'
import { MediaCard } from './MediaCard'
import { inOrder, stepsPerEpochOf } from './MediaTab'
import type { StepLink } from './step-link'
import { StepSlider } from './StepSlider'

interface Props {
  runs: Pick<RunSummary, 'id' | 'name' | 'label' | 'step' | 'epoch'>[]
  /** For each run. */
  media: MediaSummary[][]
  link: StepLink
}

const idOf = ({ kind, key }: MediaSummary) => `${kind} ${key}`

/** One key of all runs side by side. The keys that the most runs have come first. */
export function CompareMedia({ runs, media, link }: Props) {
  const [wanted, setWanted] = useState('')
  const holders = (id: string) => media.filter((own) => own.some((one) => idOf(one) === id)).length
  const keys = [...new Map(inOrder(media.flat()).map((one) => [idOf(one), one.key]))].sort(
    ([a], [b]) => holders(b) - holders(a),
  )
  const [chosen, key] = keys.find(([id]) => id === wanted) ?? keys[0] ?? []
  if (!chosen) return <EmptyState title="These runs have no media" />
  return (
    <div className="media-tab">
      <div className="row media-bar">
        <select
          className="field"
          aria-label="Media to compare"
          value={chosen}
          onChange={(event) => setWanted(event.target.value)}
        >
          {keys.map(([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
        <StepSlider link={link} />
      </div>
      <div className="media-grid compared">
        {runs.map((run, at) => {
          const summary = media[at]?.find((one) => idOf(one) === chosen)
          return summary ? (
            <MediaCard
              key={`${run.id} ${chosen}`}
              run={run.id}
              summary={summary}
              title={fullName(run)}
              link={link}
              stepsPerEpoch={stepsPerEpochOf(run)}
            />
          ) : (
            <p key={run.id} className="card media-card muted name">
              {fullName(run)} has no {key}.
            </p>
          )
        })}
      </div>
    </div>
  )
}
