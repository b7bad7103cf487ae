import { useEffect, useMemo, useRef, useState, type MouseEvent } from 'react'
import { formatCount, formatValue } from '@shared/display'
import { inEqualBins, type Histogram, type MediaItem } from '@shared/media'
import { useIsDark } from '../ui/theme'
import { useLoaded } from './contents'
import { evenly, type MediaViewProps } from './media-view'

const MOST_STEPS = 160
const BINS = 64

/** All in the same bins, each bin as a share of its histogram's fullest. */
function heatMapOf(histograms: Histogram[]) {
  let low = Math.min(...histograms.map(({ edges }) => edges[0]!))
  let high = Math.max(...histograms.map(({ edges }) => edges.at(-1)!))
  if (low === high) [low, high] = [low - 0.5, high + 0.5]
  const columns = histograms.map((histogram) => {
    const counts = inEqualBins(histogram, low, high, BINS)
    const fullest = Math.max(...counts) || 1
    return counts.map((count) => count / fullest)
  })
  return { low, high, columns }
}

/** Several layers may share a tag. This takes the one at that place of each step. */
function ofLayer(items: MediaItem[], layer: number): MediaItem[] {
  let first = 0
  return items.filter((item, at) => {
    if (item.step !== items[first]!.step) first = at
    return at - first === layer
  })
}

export function HistogramMap({ title, items, shown, onPick }: MediaViewProps) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const isDark = useIsDark()
  const [layer, setLayer] = useState(0)
  const [hovered, setHovered] = useState<number | null>(null)
  const loaded = useLoaded(useMemo(() => evenly(ofLayer(items, layer), MOST_STEPS), [items, layer]))
  const chosen = shown[layer] ?? shown[0]!
  const all = useMemo(() => loaded.filter(({ text }) => text), [loaded])
  const map = useMemo(
    () =>
      heatMapOf(
        [...all, chosen].flatMap(({ text }): Histogram[] => (text ? [JSON.parse(text)] : [])),
      ),
    [all, chosen],
  )

  useEffect(() => {
    const context = canvas.current!.getContext('2d')!
    context.clearRect(0, 0, all.length, BINS)
    context.fillStyle = getComputedStyle(canvas.current!).color
    map.columns.forEach((column, x) =>
      column.forEach((share, bin) => {
        // The root keeps thin tails in sight.
        context.globalAlpha = Math.sqrt(share)
        context.fillRect(x, BINS - 1 - bin, 1, 1)
      }),
    )
  }, [map, all.length, isDark])

  const columnAt = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = currentTarget.getBoundingClientRect()
    return Math.max(
      0,
      Math.min(all.length - 1, Math.floor(((clientX - left) / width) * all.length)),
    )
  }
  const { step } = (hovered !== null && all[hovered]) || chosen
  const bars = map.columns.at(hovered ?? -1) ?? []
  const marked = Math.max(
    0,
    all.findLastIndex((one) => one.step <= step),
  )
  return (
    <>
      <div className="histogram-map">
        <div className="value-ticks muted">
          {[map.high, (map.low + map.high) / 2, map.low].map((value, at) => (
            <span key={at}>{formatValue(value, 3)}</span>
          ))}
        </div>
        <div
          className="heat"
          onMouseMove={(event) => setHovered(columnAt(event))}
          onMouseLeave={() => setHovered(null)}
          onClick={(event) => all.length > 0 && onPick(all[columnAt(event)]!.step)}
        >
          <canvas
            ref={canvas}
            width={all.length}
            height={BINS}
            role="img"
            aria-label={`${title} over the steps`}
          />
          <span
            style={{ left: `${(100 * marked) / all.length}%`, width: `${100 / all.length}%` }}
          />
        </div>
        <svg
          viewBox={`0 0 1 ${BINS}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`${title} at step ${step}`}
        >
          {bars.map((share, bin) => (
            <rect key={bin} y={BINS - 1 - bin} width={share} height={1} />
          ))}
        </svg>
        <span />
        <div className="step-ticks muted">
          <span>{formatCount(all[0]?.step ?? null)}</span>
          <span>{all.length > 1 && formatCount(all.at(-1)!.step)}</span>
        </div>
        <span className="muted">step {formatCount(step)}</span>
      </div>
      {shown.length > 1 && (
        <select
          className="field"
          aria-label={`Which histogram of ${title}`}
          value={layer}
          onChange={(event) => setLayer(Number(event.target.value))}
        >
          {shown.map((_, at) => (
            <option
              key={at}
              value={at}
            >{`Histogram ${at + 1} of ${shown.length} with this tag`}</option>
          ))}
        </select>
      )}
    </>
  )
}
