// The two tables of a comparison: the settings that differ, and the metrics.
import { useState } from 'react'
import {
  inSentence,
  testStandsIn,
  type Best,
  type ComparedBy,
  type ComparedMetric,
  type ComparedSetting,
  type Comparison,
  type Contender,
  type Direction,
  type Score,
} from '@shared/comparison'
import {
  axisName,
  describeX,
  formatChange,
  formatCount,
  formatSetting,
  formatValue,
  formatWithUnit,
} from '@shared/display'
import type { Axis } from '@shared/model'
import { TestMark } from '../all-runs/TestMark'
import { paletteColor } from '@shared/charts/palette'
import { turnDirection } from './directions'
import { BestPlaces } from './Verdict'

const FOLDED_ROWS = 5
const ARROWS: Record<Direction, string> = { lower: '↓', higher: '↑', neither: '·' }
const STANDING_CLASSES = { better: 'good', worse: 'bad', withinNoise: 'muted' }
const METHOD_WORDS = {
  printed: 'As printed',
  interpolated: 'Between the two nearest points',
  fitted: 'From a line through the last points, since single ones are noisy',
}

/** Drops the leading words that all the texts share, except the last of them. */
function fromFirstDifference(text: string, texts: string[]): string {
  const words = text.split(' ')
  const others = texts.map((one) => one.split(' '))
  const at = words.findIndex((word, index) => others.some((other) => other[index] !== word))
  return at > 1 ? `… ${words.slice(at - 1).join(' ')}` : text
}

function Head({ first, contenders }: { first: string; contenders: Contender[] }) {
  return (
    <thead>
      <tr>
        <th scope="col">{first}</th>
        {contenders.map(({ name, color, runs }) => (
          <th key={runs[0]!.id} scope="col" title={name}>
            <span className="dot" style={{ background: paletteColor(color) }} /> {name}
          </th>
        ))}
      </tr>
    </thead>
  )
}

export function SettingsTable({
  comparison: { contenders, settings, aboutSettings },
}: {
  comparison: Comparison
}) {
  const [showsAll, setShowsAll] = useState(false)
  const [showsSame, setShowsSame] = useState(false)
  const { differing, same } = settings
  const row =
    (isSame: boolean) =>
    ({ name, values }: ComparedSetting) => (
      <tr key={name} className={isSame ? 'muted' : undefined}>
        <th scope="row" title={name}>
          {name}
        </th>
        {values.map(formatSetting).map((text, index, texts) => (
          <td key={index} title={text} className={showsAll ? 'whole' : undefined}>
            {showsAll || isSame ? text : fromFirstDifference(text, texts)}
          </td>
        ))}
      </tr>
    )
  const hidden = differing.length - FOLDED_ROWS
  const isCut = differing.some(({ values }) => values.some((value) => String(value).length > 24))
  return (
    <section className="card compare-table" aria-label="Settings" tabIndex={0}>
      <table>
        <Head first={differing.length > 0 ? 'What differs' : 'Settings'} contenders={contenders} />
        <tbody>
          {(showsAll ? differing : differing.slice(0, FOLDED_ROWS)).map(row(false))}
          {showsSame && same.map(row(true))}
        </tbody>
      </table>
      {differing.length === 0 && <p className="muted about-settings">{aboutSettings}</p>}
      <footer className="row">
        {(hidden > 0 || isCut) && (
          <button
            className="link-button"
            aria-expanded={showsAll}
            onClick={() => setShowsAll(!showsAll)}
          >
            {showsAll
              ? 'Show less'
              : hidden > 0
                ? `Show ${formatCount(hidden)} more`
                : 'Show in full'}
          </button>
        )}
        {same.length > 0 && (
          <button
            className="link-button"
            aria-expanded={showsSame}
            onClick={() => setShowsSame(!showsSame)}
          >
            {showsSame ? 'Hide' : 'Show'} the {formatCount(same.length)} that{' '}
            {same.length === 1 ? 'matches' : 'match'}
          </button>
        )}
      </footer>
    </section>
  )
}

interface CellProps {
  unit: string | null
  isTest: boolean
}

function Spread({ spread, n }: Pick<Score, 'spread' | 'n'>) {
  if (spread === null) return null
  return (
    <span className="muted">{`${spread > 0 ? ` ± ${formatValue(spread, 2)}` : ''} (n=${n})`}</span>
  )
}

function ScoreCell({
  score,
  unit,
  isTest,
  isBest,
}: CellProps & { score: Score | null; isBest: boolean }) {
  if (!score) return <td className="muted">{formatValue(null)}</td>
  const { value, change, standing, method, error } = score
  const noise = error === null ? '' : `; standard error ${formatValue(error, 2)}`
  return (
    <td
      title={
        METHOD_WORDS[method] +
        noise +
        (standing === 'withinNoise' ? '; the gap is within the noise' : '')
      }
    >
      <span className="score">
        {isTest && <TestMark />}
        {method !== 'printed' && <span className="muted">≈ </span>}
        <span className={isBest ? 'leading-score' : undefined}>{formatWithUnit(value, unit)}</span>
        <Spread {...score} />
      </span>
      {change !== null && (
        <span className={`change ${standing ? STANDING_CLASSES[standing] : 'muted'}`}>
          {standing === 'withinNoise' && change !== 0 && '≈ '}
          {formatChange(change)}
        </span>
      )}
    </td>
  )
}

function BestCell({ best, unit, isTest, axis }: CellProps & { best: Best | null; axis: Axis }) {
  if (!best) return <td className="muted">{formatValue(null)}</td>
  return (
    <td title={best.n > 1 ? "The mean of its runs' best values" : undefined}>
      <span className="score">
        {isTest && <TestMark />}
        {formatWithUnit(best.value, unit)}
        <Spread {...best} />
      </span>
      {best.n === 1 && <span className="muted change">at {describeX(axis, best.x)}</span>}
    </td>
  )
}

function bestIndex({ scores, direction }: ComparedMetric): number {
  if (!scores.some((score) => score?.standing === 'better' || score?.standing === 'worse'))
    return -1
  const values = scores.map(
    (score) => (direction === 'lower' ? -1 : 1) * Number(score?.value ?? NaN),
  )
  return values.indexOf(Math.max(...values.filter(Number.isFinite)))
}

interface MetricsProps {
  comparison: Comparison
  showsAll: boolean
  onShowAll(showsAll: boolean): void
  /** Without it, as in a report, the table cannot be asked anything new. */
  judging?: {
    onMetric(metric: string): void
    onAt(at: number | undefined): void
    onBy(by: ComparedBy): void
    onCopy(): void
  }
}

export function MetricsTable({ comparison, showsAll, onShowAll, judging }: MetricsProps) {
  const { contenders, metrics, axis, at, byBest } = comparison
  const [wantsBest, setWantsBest] = useState(false)
  const showsBest = wantsBest && !byBest
  const shown = metrics.filter(
    ({ id, scores }, index) =>
      scores.length > 0 && (showsAll || index < FOLDED_ROWS || id === comparison.metric),
  )
  const chooser = metrics.find(({ id }) => id === byBest?.metric)
  const place = chooser
    ? `At each run's best ${inSentence(chooser)}`
    : at !== null && `At ${describeX(axis, at)}`
  const heading = showsBest ? 'Best of each run' : place || 'Metrics'
  return (
    <section className="card compare-table" aria-label="Metrics" tabIndex={0}>
      <table>
        <Head first={heading} contenders={contenders} />
        <tbody>
          {shown.map((metric) => {
            const { id, label, direction, unit } = metric
            const better = `${label}: ${direction} is better. Click to change it for all runs.`
            return (
              <tr key={id}>
                <th scope="row">
                  <button
                    className="direction"
                    aria-label={better}
                    title={better}
                    disabled={!judging}
                    onClick={() => turnDirection(metric)}
                  >
                    {ARROWS[direction]}
                  </button>
                  <button
                    title={`Judge the runs by ${[...new Set(metric.series.map(({ key }) => key))].join(', ')}`}
                    aria-pressed={id === comparison.metric}
                    disabled={!judging}
                    onClick={() => judging?.onMetric(id)}
                  >
                    {label}
                  </button>
                  {!showsBest && metric.at !== null && metric.at !== at && (
                    <span className="muted"> at {describeX(axis, metric.at)}</span>
                  )}
                </th>
                {metric.scores.map((score, index) =>
                  showsBest ? (
                    <BestCell
                      key={index}
                      best={metric.bests[index] ?? null}
                      unit={unit}
                      axis={axis}
                      isTest={testStandsIn(metric, contenders[index]!)}
                    />
                  ) : (
                    <ScoreCell
                      key={index}
                      score={score}
                      unit={unit}
                      isTest={testStandsIn(metric, contenders[index]!)}
                      isBest={index === bestIndex(metric)}
                    />
                  ),
                )}
              </tr>
            )
          })}
          <BestPlaces comparison={comparison} />
        </tbody>
      </table>
      <footer className="row">
        {metrics.length > FOLDED_ROWS && (
          <button
            className="link-button"
            aria-expanded={showsAll}
            onClick={() => onShowAll(!showsAll)}
          >
            {showsAll ? 'Show less' : `Show ${formatCount(metrics.length - shown.length)} more`}
          </button>
        )}
        {!byBest && (
          <button className="link-button" onClick={() => setWantsBest(!showsBest)}>
            {showsBest ? 'Show values at the same point' : 'Show best values'}
          </button>
        )}
        {judging && (
          <>
            <button className="link-button" onClick={() => judging.onBy(byBest ? 'step' : 'best')}>
              {byBest ? 'Judge at a common point' : 'Judge at each best'}
            </button>
            <button className="link-button" onClick={judging.onCopy}>
              Copy as…
            </button>
          </>
        )}
        {judging && !byBest && (
          <input
            key={axis}
            className="field compare-at"
            type="number"
            step="any"
            aria-label={`Compare at another ${axisName(axis).toLowerCase()}`}
            placeholder={axis === 'time' ? 'At second…' : `At ${axisName(axis).toLowerCase()}…`}
            onChange={({ target }) =>
              judging.onAt(target.value === '' ? undefined : target.valueAsNumber)
            }
          />
        )}
      </footer>
    </section>
  )
}
