// A comparison's scores as a table to hand over: a row for each contender, a column for each metric.
import {
  inSentence,
  testStandsIn,
  type ComparedMetric,
  type Comparison,
  type Score,
  type TableFormat,
} from '@shared/comparison'
import { describeX, formatValue } from '@shared/display'
import { median } from '@shared/statistics'
import { csvCell, markdownRows, markdownText } from '@shared/table-text'
import { maskText } from '../../model/secrets/masking'
import { badness } from '../compare/verdict'
import { latexText } from './latex-text'

/** More would not fit a page. The CSV has all. */
const MAX_METRICS = { ofRuns: 6, ofGroups: 4 }
const DIGITS = 4

interface Dialect {
  text(text: string): string
  number(mean: string, spread: string | null, isBest: boolean): string
  arrows: Record<ComparedMetric['direction'], string>
  layOut(caption: string, heading: string[], rows: string[][]): string[]
}

const MARKDOWN: Dialect = {
  text: markdownText,
  number(mean, spread, isBest) {
    const text = spread === null ? mean : `${mean} ± ${spread}`
    return isBest ? `**${text}**` : text
  },
  arrows: { lower: ' ↓', higher: ' ↑', neither: '' },
  layOut(caption, heading, rows) {
    const isNumeric = heading.map((_, at) => at > 0)
    return [...markdownRows(heading, rows, isNumeric), '', caption]
  },
}

const asMath = (number: string) =>
  number
    .replace(/e(-?\d+)$/, '\\times 10^{$1}')
    .replace('∞', '\\infty')
    .replace('NaN', '\\mathrm{NaN}')

const LATEX: Dialect = {
  text: latexText,
  number(mean, spread, isBest) {
    const math = `$${asMath(mean)}${spread === null ? '' : ` \\pm ${asMath(spread)}`}$`
    return isBest ? `{\\boldmath${math}}` : math
  },
  arrows: { lower: ' $\\downarrow$', higher: ' $\\uparrow$', neither: '' },
  layOut(caption, heading, rows) {
    const line = (row: string[]) => `    ${row.join(' & ')} \\\\`
    return [
      '% Needs \\usepackage{booktabs}',
      '\\begin{table}',
      '  \\centering\\small\\setlength{\\tabcolsep}{4pt}',
      `  \\caption{${caption}}`,
      `  \\begin{tabular}{l${'r'.repeat(heading.length - 1)}}`,
      '    \\toprule',
      line(heading),
      '    \\midrule',
      ...rows.map(line),
      '    \\bottomrule',
      '  \\end{tabular}',
      '\\end{table}',
    ]
  },
}

/** A column has one number of decimals: that of its usual value, or up to two more where a spread needs them. */
function numberFormat(scores: Score[]): (value: Score['value']) => string {
  const magnitudesOf = (values: (Score['value'] | null)[]) =>
    values.flatMap((value) =>
      typeof value === 'number' && value !== 0 ? Math.floor(Math.log10(Math.abs(value))) : [],
    )
  const usual = Math.floor(median(magnitudesOf(scores.map(({ value }) => value))) || 0)
  const least = Math.max(0, DIGITS - 1 - usual)
  const ofSpreads = magnitudesOf(scores.map(({ spread }) => spread)).map((magnitude) => -magnitude)
  const decimals = Math.min(least + 2, Math.max(least, ...ofSpreads))
  return (value) => {
    if (typeof value !== 'number') return formatValue(value)
    const isPlain = usual >= -3 && Math.abs(value) < 1e7
    if (isPlain && (value === 0 || Number(value.toFixed(decimals)) !== 0))
      return value.toFixed(decimals)
    return value === 0 ? '0' : value.toExponential(DIGITS - 2).replace('+', '')
  }
}

function columnOf(metric: ComparedMetric, { contenders }: Comparison, dialect: Dialect): string[] {
  const { scores, direction } = metric
  const known = scores.filter((score) => score !== null)
  const format = numberFormat(known)
  const [best] = known.toSorted((a, b) => badness(a, direction) - badness(b, direction))
  const hasBest = direction !== 'neither' && known.length > 1 && typeof best!.value === 'number'
  return scores.map((score, at) => {
    if (!score) return dialect.text('–')
    const { value, spread, n } = score
    const isBest = hasBest && format(value) === format(best!.value)
    const notes = [
      n < contenders[at]!.runs.length && `n=${n}`,
      testStandsIn(metric, contenders[at]!) && 'test',
    ].filter(Boolean)
    const number = dialect.number(format(value), spread === null ? null : format(spread), isBest)
    return notes.length > 0 ? `${number} (${notes.join(', ')})` : number
  })
}

const scoredMetrics = ({ metrics, metric }: Comparison) =>
  metrics
    .filter(({ scores }) => scores.some(Boolean))
    .sort((a, b) => Number(b.id === metric) - Number(a.id === metric))

function captionOf(comparison: Comparison, metrics: ComparedMetric[]): string {
  const { byBest, at, axis, contenders } = comparison
  const chooser = comparison.metrics.find(({ id }) => id === byBest?.metric)
  const isEstimated = metrics.some(({ scores }) =>
    scores.some((one) => one && one.method !== 'printed'),
  )
  return [
    chooser
      ? `At each run's best ${inSentence(chooser)}.`
      : at !== null && `At ${describeX(axis, at)}.`,
    contenders.some(({ runs }) => runs.length > 1) && 'Mean ± standard deviation over n runs.',
    isEstimated && 'Noisy curves are read off a fitted line, and sparse ones between two points.',
    'The best is in bold.',
  ]
    .filter(Boolean)
    .join(' ')
}

function tableIn(comparison: Comparison, dialect: Dialect): string[] {
  const { contenders, axis, byBest } = comparison
  const text = (words: string) => dialect.text(maskText(words))
  const hasGroups = contenders.some(({ runs }) => runs.length > 1)
  const metrics = scoredMetrics(comparison)
    .filter(({ id, direction }) => direction !== 'neither' || id === comparison.metric)
    .slice(0, MAX_METRICS[hasGroups ? 'ofGroups' : 'ofRuns'])
  const headingOf = ({ label, unit, at, direction }: ComparedMetric) => {
    const place = !byBest && at !== null && at !== comparison.at && describeX(axis, at)
    const notes = [unit, place].filter(Boolean).join(', ')
    return text(notes ? `${label} (${notes})` : label) + dialect.arrows[direction]
  }
  const columns = metrics.map((metric) => columnOf(metric, comparison, dialect))
  return dialect.layOut(
    text(captionOf(comparison, metrics)),
    ['Run', ...(hasGroups ? ['n'] : []), ...metrics.map(headingOf)],
    contenders.map(({ name, runs }, at) => [
      text(name),
      ...(hasGroups ? [String(runs.length)] : []),
      ...columns.map((column) => column[at]!),
    ]),
  )
}

/** A row for each contender and metric, with all digits. */
function csvOf(comparison: Comparison): string[] {
  const { contenders, byBest, axis } = comparison
  const rows = scoredMetrics(comparison).flatMap((metric) =>
    contenders.flatMap((contender, index) => {
      const score = metric.scores[index]
      if (!score) return []
      const own = byBest?.places.filter(({ run }) => contender.runs.some(({ id }) => id === run))
      const at = own ? (own.length === 1 ? own[0]!.x : null) : metric.at
      const label = testStandsIn(metric, contender) ? `${metric.label} (test)` : metric.label
      const { value, spread, n, method } = score
      const place = [byBest?.axis ?? axis, at]
      return [
        [
          maskText(contender.name),
          maskText(label),
          metric.unit,
          ...place,
          Number(value),
          spread,
          n,
          method,
        ],
      ]
    }),
  )
  const heading = ['run', 'metric', 'unit', 'axis', 'at', 'mean', 'sd', 'n', 'method']
  return [heading, ...rows].map((row) => row.map(csvCell).join(','))
}

export function tableOfComparison(comparison: Comparison, format: TableFormat): string {
  const dialect = format === 'latex' ? LATEX : MARKDOWN
  return `${(format === 'csv' ? csvOf(comparison) : tableIn(comparison, dialect)).join('\n')}\n`
}
