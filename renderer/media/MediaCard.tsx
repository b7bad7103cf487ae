import { useEffect, useId, useMemo, useRef, type ComponentType } from 'react'
import { useStore } from 'zustand'
import { formatCount } from '@shared/display'
import { itemsAt, type MediaKind, type MediaSummary } from '@shared/media'
import { useRequest } from '../api/queries'
import { useIsOnScreen } from '../ui/hooks'
import { loadContents, useLoaded } from './contents'
import { HistogramMap } from './HistogramMap'
import type { MediaViewProps } from './media-view'
import { Pictures, Sounds } from './Pictures'
import { PrCurves } from './PrCurves'
import type { StepLink } from './step-link'
import { Texts } from './Texts'

interface Props {
  run: string
  summary: MediaSummary
  title: string
  link: StepLink
  /** How many of the run's steps one of an epoch-numbered key stands for. */
  stepsPerEpoch: number
}

const VIEWS: Record<MediaKind, ComponentType<MediaViewProps>> = {
  image: Pictures,
  audio: Sounds,
  histogram: HistogramMap,
  pr_curve: PrCurves,
  text: Texts,
  table: Texts,
}
const MOST_SHOWN = 200
/** Pictures are fetched this many at a time, a batch ahead of the slider on either side. */
const AHEAD = 16

/** One key of one run, at the link's step. It fetches only while it is on screen. */
export function MediaCard({
  run,
  summary: { key, kind, byEpoch, count },
  title,
  link,
  stepsPerEpoch,
}: Props) {
  const card = useRef<HTMLElement>(null)
  const id = useId()
  const isOnScreen = useIsOnScreen(card)
  const { data } = useRequest('media.list', isOnScreen ? { run, key, kind } : null, {
    runs: [run],
    minAgeMs: 2000,
  })
  const items = useMemo(() => data ?? [], [data])
  const scale = byEpoch ? stepsPerEpoch : 1
  const step = useStore(link, (state) => (isOnScreen ? state.step : null))
  const ofStep = itemsAt(items, (step ?? Infinity) / scale + 1e-9)
  const current = ofStep.slice(0, MOST_SHOWN)
  const shown = useLoaded(current)

  useEffect(() => {
    const setSteps = (steps: number[]) =>
      link.setState(({ stepsOf }) => ({ stepsOf: { ...stepsOf, [id]: steps } }))
    setSteps(items.map((item) => item.step * scale))
    return () => setSteps([])
  }, [items, scale, link, id])
  const batch =
    kind === 'image' && step !== null ? Math.floor(items.indexOf(current[0]!) / AHEAD) : null
  useEffect(() => {
    if (batch === null) return
    const near = items.slice(Math.max(0, batch - 1) * AHEAD, (batch + 2) * AHEAD)
    void loadContents(near.flatMap(({ hash }) => hash ?? []))
  }, [items, batch])

  const View = VIEWS[kind]
  const unit = byEpoch ? 'epoch' : 'step'
  return (
    <section ref={card} className={`card media-card ${kind}`} aria-label={title}>
      <header className="row">
        <h2 className="grow clip name" title={title}>
          {title}
        </h2>
        {shown[0] && <span className="muted">{`${unit} ${formatCount(shown[0].step)}`}</span>}
        {ofStep.length > MOST_SHOWN && (
          <span className="muted">{`The first ${MOST_SHOWN} of ${formatCount(ofStep.length)}`}</span>
        )}
      </header>
      {count === 0 && <p className="muted">Its files are gone.</p>}
      {shown.length > 0 && (
        <View
          title={title}
          kind={kind}
          items={items}
          shown={shown}
          onPick={(picked) => link.setState({ step: picked * scale })}
        />
      )}
    </section>
  )
}
