// Decides which charts a run has, which curves share one, and how they are grouped.
import { byName } from '@shared/by-name'
import { leadingSeries } from '@shared/leading-series'
import type { Role, SeriesSummary } from '@shared/model'
import { familiesOf, memberNames, type Family } from '@shared/families'
import type { ChartLine } from '../charts/lines'
import { isSteady } from '../charts/steady'

export interface PlannedChart {
  /** The same for the same metric in any run. */
  id: string
  title: string
  isLeading: boolean
  /** Its series are one measure of many things, and its title is their pattern. */
  isFamily: boolean
  /** It is not smoothed. */
  isSteady: boolean
  series: SeriesSummary[]
  lines: ChartLine[]
}

export interface ChartGroup {
  name: string
  charts: PlannedChart[]
}

const LOSS_CHART = 'loss'
export const MAIN_GROUP = 'Main'
/** Up to this many charts are shown without groups. */
const FEW_CHARTS = 9
const MAX_LINES = 8
const SPLIT_ORDER = [null, 'train', 'eval', 'test']

const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1)
const withoutRank = (key: string) => key.replace(/ \((rank \d+|mean of ranks)\)$/, '')

function addTo<Item>(lists: Map<string, Item[]>, name: string, item: Item): void {
  if (!lists.has(name)) lists.set(name, [])
  lists.get(name)!.push(item)
}

function linesOf(run: string, series: SeriesSummary[]): ChartLine[] {
  const shortLabel = ({ split, rank, meanOf }: SeriesSummary) =>
    meanOf
      ? 'mean'
      : series.some((other) => other.rank !== rank)
        ? `rank ${rank ?? 0}`
        : (split ?? 'train')
  const isClear = new Set(series.map(shortLabel)).size === series.length
  return series.map((one, index) => ({
    run,
    key: one.key,
    label: isClear ? shortLabel(one) : one.key,
    // An evaluation curve has the second colour even when it is alone.
    color: series.length === 1 && one.split && one.split !== 'train' ? 1 : index,
    unit: one.unit,
  }))
}

/** Rank 0 keeps the printed key, so the ranks of a metric are found by their own field. */
export function familiesOfRun(series: SeriesSummary[], least?: number): Family<SeriesSummary>[] {
  const ranked = new Map<string, SeriesSummary[]>()
  for (const one of series.filter(({ rank }) => rank !== null))
    addTo(ranked, `${withoutRank(one.key)} (rank *)`, one)
  const ofRanks = [...ranked]
    .filter(([, members]) => members.length > MAX_LINES)
    .map(([pattern, members]) => ({ pattern, members: members.sort((a, b) => a.rank! - b.rank!) }))
  const isAlone = ({ key, rank }: SeriesSummary) =>
    rank === null || ranked.get(`${withoutRank(key)} (rank *)`)!.length === 1
  return [
    ...ofRanks,
    ...familiesOf(
      series.filter((one) => isAlone(one) && !one.formula && !one.meanOf),
      least,
    ),
  ]
}

function chartOfFamily(
  run: string,
  { pattern, members }: Family<SeriesSummary>,
): Omit<PlannedChart, 'isLeading'> {
  const labels = pattern.endsWith('(rank *)')
    ? members.map(({ rank }) => `rank ${rank}`)
    : memberNames(members.map(({ key }) => key))
  return {
    id: `family ${pattern}`,
    title: pattern,
    isFamily: true,
    isSteady: members.every(isSteady),
    series: members,
    lines: members.map(({ key, unit }, color) => ({
      run,
      key,
      unit,
      color,
      label: labels[color]!,
    })),
  }
}

/** `all` must come as the monitor sorts it, with the leader of each role first. Hidden ones get no chart. */
export function planCharts(run: string, all: SeriesSummary[]): PlannedChart[] {
  const series = all.filter(({ hidden }) => !hidden)
  const families = familiesOfRun(series)
  const members = new Set(families.flatMap((family) => family.members))
  const charts = [
    ...singleCharts(
      run,
      series.filter((one) => !members.has(one)),
    ),
    ...families.map((family) => chartOfFamily(run, family)),
  ]
  const places = new Map(series.map((one, at) => [one, at]))
  const leader = leadingSeries(series)
  return charts
    .map((chart) => ({
      chart: { ...chart, isLeading: !!leader && chart.series.includes(leader) },
      place: Math.min(...chart.series.map((one) => places.get(one)!)),
    }))
    .sort((a, b) => Number(b.chart.isLeading) - Number(a.chart.isLeading) || a.place - b.place)
    .map(({ chart }) => chart)
}

function singleCharts(run: string, series: SeriesSummary[]): Omit<PlannedChart, 'isLeading'>[] {
  const leaderOf = (role: Role) => series.find((one) => one.role === role)
  // The two losses go together whatever the trainer calls them.
  const lossNames = [leaderOf('train_loss')?.metric, leaderOf('eval_loss')?.metric]
  const isPlainLoss = (name = 'loss') =>
    name.split(' ').length <= 3 && !lossNames.includes(undefined)
  const hasOwnPartner = series.some(
    (one) => one.role === 'eval_loss' && one.metric === lossNames[0],
  )
  const lossChartNames =
    hasOwnPartner || !isPlainLoss(lossNames[1]) ? [lossNames[0] ?? lossNames[1]] : lossNames

  const members = new Map<string, SeriesSummary[]>()
  for (const one of series) {
    const name = one.metric.replace(/ (rank \d+|mean of ranks)$/, '')
    const id =
      one.role.endsWith('loss') && lossChartNames.includes(name) ? LOSS_CHART : `metric ${name}`
    const isFull = !one.meanOf && (members.get(id)?.length ?? 0) >= MAX_LINES
    const own = isFull ? `key ${one.key}` : id
    addTo(members, own, one)
  }
  return [...members].map(([id, own]) => {
    own.sort(
      (a, b) => SPLIT_ORDER.indexOf(a.split ?? 'train') - SPLIT_ORDER.indexOf(b.split ?? 'train'),
    )
    const isMixed = new Set(own.map(({ key }) => withoutRank(key))).size > 1
    const title = isMixed ? capitalized(own[0]!.metric) : withoutRank(own[0]!.key)
    return {
      id,
      title: id === LOSS_CHART && isMixed && !/[a-z] loss/.test(own[1]!.metric) ? 'Loss' : title,
      isFamily: false,
      isSteady: own.every(isSteady),
      series: own,
      lines: linesOf(run, own),
    }
  })
}

function prefixOf({ title }: PlannedChart, charts: Map<string, number>): string {
  if (title.includes('/') && !/\/s(ec)?\b/.test(title)) return title.slice(0, title.indexOf('/'))
  const firstWord = title.split(/[_ .]/)[0]!
  return (charts.get(firstWord) ?? 0) >= 4 ? firstWord : 'Other'
}

/** Pinned charts, then the leader of each role, then the rest by the prefix of their names. */
export function groupCharts(charts: PlannedChart[], pinned: string[]): ChartGroup[] {
  const firstWords = new Map<string, number>()
  for (const { title } of charts) {
    const word = title.split(/[_ .]/)[0]!
    firstWords.set(word, (firstWords.get(word) ?? 0) + 1)
  }
  const groups = new Map<string, PlannedChart[]>([
    ['Pinned', []],
    [MAIN_GROUP, []],
  ])
  const seenRoles = new Set<Role>(['other'])
  for (const chart of charts) {
    const leads = chart.series.some(({ role, formula }) => formula || !seenRoles.has(role))
    for (const { role } of chart.series) seenRoles.add(role)
    const name = pinned.includes(chart.id)
      ? 'Pinned'
      : leads || charts.length <= FEW_CHARTS
        ? MAIN_GROUP
        : prefixOf(chart, firstWords)
    addTo(groups, name, chart)
  }
  const [pins, main, ...rest] = [...groups].map(([name, own]) => ({ name, charts: own }))
  rest.sort(
    (a, b) => Number(a.name === 'Other') - Number(b.name === 'Other') || byName(a.name, b.name),
  )
  for (const group of rest) group.charts.sort((a, b) => byName(a.title, b.title))
  return [pins!, main!, ...rest].filter((group) => group.charts.length > 0)
}
