import type { ComparedBy, ComparedMetric, Comparison, Directions } from '@shared/comparison'
import { UsageError } from '@shared/errors'
import type { Axis, RunOverview } from '@shared/model'
import { reachOf } from '@shared/seed-mean'
import { measuresQuality } from '../../model/roles'
import type { RunView } from '../run-view'
import { directionOf } from '../series/direction'
import {
  bestPlacesOf,
  caveatsOfBests,
  choosingMetric,
  placesOfBests,
  scoreAtBests,
} from './by-best'
import { contendersOf, type Grouping } from './contenders'
import { matchMetrics, type Match } from './matching'
import { recipeOf } from './recipe'
import { bestOfGroup, ReducedSeries, scoreOf } from './scores'
import { compareSettings, describeSettings } from './settings-table'
import { standingOf, verdictOn } from './verdict'

export interface CompareOptions extends Grouping {
  /** If the runs do not all have it, the first axis that they share is used. */
  axis?: Axis
  /** Left out, the furthest x that all have reached. */
  at?: number
  by?: ComparedBy
  /** The id of the metric for the verdict, or one run's key for it. */
  metric?: string
  /** Only so many metrics get scores. */
  limit?: number
  directions: Directions
}

function sharedAxes(runs: RunOverview[], matches: Match[]): Axis[] {
  const withMetrics = runs.filter(({ series }) => series.length > 0)
  const axes = (withMetrics[0] ?? runs[0]!).axes.filter((axis) =>
    withMetrics.every((run) => run.axes.includes(axis)),
  )
  const isEverywhere = ({ series }: Match) =>
    series.length === withMetrics.length && series.every(({ key }) => key === series[0]!.key)
  return [
    ...axes,
    ...matches.filter(isEverywhere).map(({ series }): Axis => `series:${series[0]!.key}`),
  ]
}

function judgeAgainstBaseline({ scores, direction }: ComparedMetric): void {
  const [baseline, ...others] = scores
  for (const score of others) {
    if (!score || !baseline) continue
    const change = (Number(score.value) - Number(baseline.value)) / Math.abs(Number(baseline.value))
    score.change = Number.isFinite(change) ? change : null
    score.standing = standingOf(score, baseline, direction)
  }
}

/**
 * The metric for the verdict: the first of those that the most runs have. A test metric is used
 * only if no validation metric can be, and is then compared with the others' test metrics.
 */
function leadingMetric(
  metrics: ComparedMetric[],
  isValidation: (metric: ComparedMetric) => boolean,
) {
  const coverage = ({ scores, direction }: ComparedMetric) =>
    scores.filter(Boolean).length * (direction === 'neither' ? 0.01 : 1)
  const most = Math.max(...metrics.map(coverage))
  const widest = metrics.filter((metric) => coverage(metric) === most)
  const [first] = widest
  const standIns = first?.series.filter(({ isTest }) => isTest) ?? []
  if (standIns.length === 0) return first
  const isRival = (metric: ComparedMetric) =>
    isValidation(metric) && measuresQuality(metric.series[0]!.key)
  const isAllTest = ({ series }: ComparedMetric) =>
    series.every(({ isTest }) => isTest) &&
    standIns.every((one) => series.some(({ run, key }) => run === one.run && key === one.key))
  return widest.find(isRival) ?? widest.find(isAllTest) ?? first
}

/** The first run is the baseline. */
export function compareRuns(views: RunView[], options: CompareOptions, now: number): Comparison {
  const runs = views.map((view) => view.overview(now))
  const viewOf = new Map(runs.map(({ id }, index) => [id, views[index]!]))
  const recipes = runs.map((run) =>
    recipeOf(run, viewOf.get(run.id)!.stored.record.choices.originalName ?? run.name),
  )
  const { groups, contenders, hasSeeds, whyNotGrouped } = contendersOf(recipes, options)
  const matches = matchMetrics(runs)
  const axes = sharedAxes(runs, matches)
  const axis = axes.find((one) => one === options.axis) ?? axes[0]!

  const asked =
    matches.find(({ id }) => id === options.metric) ??
    matches.find(({ series }) => series.some(({ key }) => key === options.metric))
  if (options.metric !== undefined && !asked) {
    const ids = matches.slice(0, 20).map(({ id }) => id)
    throw new UsageError(
      `These runs have no metric "${options.metric}". They have: ${ids.join(', ')}.`,
    )
  }

  // Checkpoints lie at steps or epochs, so only those can place a run's best.
  const isByBest = options.by === 'best'
  const scoredAxis = isByBest && axis !== 'epoch' ? axes[0]! : axis
  const curvesOf = (match: Match) =>
    groups.map((group) =>
      group
        .flatMap(({ id }) => match.series.filter(({ run }) => run === id))
        .map((series) => new ReducedSeries(viewOf.get(series.run)!, series, scoredAxis))
        .filter(({ from, to }) => from <= to),
    )
  const curvesOfMetric = new Map<ComparedMetric, ReducedSeries[][]>()
  const metrics = matches.map((match, index) => {
    const stated = match.series.find(({ key }) => Object.hasOwn(options.directions, key))?.key
    const isStatedById = Object.hasOwn(options.directions, match.id)
    const direction = directionOf(
      isStatedById ? match.id : (stated ?? match.id),
      match.role,
      options.directions,
    )
    const metric: ComparedMetric = { ...match, direction, at: null, scores: [], bests: [] }
    if (index >= (options.limit ?? Infinity) && match !== asked) return metric

    const curves = curvesOf(match)
    const reaches = curves
      .filter((own) => own.length > 0)
      .map((own) => reachOf(own.map(({ whole }) => whole)))
    const at = options.at ?? Math.min(...reaches)
    metric.at = Number.isFinite(at) ? at : null
    metric.scores = curves.map((own) => scoreOf(own, at))
    metric.bests = curves.map((own) => bestOfGroup(own, direction))
    curvesOfMetric.set(metric, curves)
    return metric
  })

  const splitsOf = ({ series }: ComparedMetric) =>
    series.map(({ run, key }) => viewOf.get(run)!.metric(key).split)
  const isValidation = (metric: ComparedMetric) =>
    splitsOf(metric).every((split) => split === 'eval')
  const lead = metrics.find(({ id }) => id === asked?.id) ?? leadingMetric(metrics, isValidation)
  const chooser = isByBest ? choosingMetric(metrics, lead, splitsOf) : undefined
  if (isByBest && !chooser)
    throw new UsageError(
      'No metric of these runs is known to be better one way. Say so of one first.',
    )
  const chosen = chooser ? curvesOf(chooser).flat() : []
  const places = chooser ? placesOfBests(chosen, chooser, scoredAxis) : new Map()
  const byBest = chooser && {
    metric: chooser.id,
    axis: scoredAxis,
    places: bestPlacesOf(chosen, places, scoredAxis),
  }
  for (const [metric, curves] of curvesOfMetric) {
    if (byBest)
      Object.assign(metric, {
        at: null,
        scores: curves.map((own) => scoreAtBests(own, places)),
      })
    judgeAgainstBaseline(metric)
  }

  const settings = compareSettings(groups)
  const aboutSettings = describeSettings(settings, groups.length)
  const { text, winner } = lead
    ? verdictOn({
        metric: lead,
        contenders,
        axis,
        isFurthest: options.at === undefined,
        curves: curvesOfMetric.get(lead)!,
        byBest: byBest && {
          chooser,
          caveats: caveatsOfBests(
            chooser,
            chosen,
            curvesOfMetric.get(lead)!.flat(),
            places,
            scoredAxis,
          ),
        },
      })
    : { text: 'These runs have no metrics to compare.', winner: null }

  return {
    verdict: `${text} ${aboutSettings}`.trim(),
    winner,
    byBest: byBest ?? null,
    metric: lead?.id ?? null,
    axis,
    axes,
    at: lead?.at ?? null,
    hasSeeds,
    whyNotGrouped,
    contenders,
    metrics,
    settings: settings.rows,
    aboutSettings: aboutSettings || (settings.all === 0 ? 'No settings are recorded.' : ''),
  }
}
