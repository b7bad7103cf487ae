// Runs in words, for the terminal.
import {
  describeOutcome,
  describeOverrun,
  describePhase,
  describePosition,
  elapsedSeconds,
  formatAgo,
  formatBytes,
  formatCommand,
  formatCount,
  formatDuration,
  formatPercent,
  formatValue,
  formatWithUnit,
  fullName,
  STATE_WORDS,
  plural,
} from '@shared/display'
import { leadingSeries } from '@shared/leading-series'
import type { FigureId, FigureUnit } from '@shared/efficiency'
import { describeSource, formatFact } from '@shared/facts'
import { formatQuantity } from '@shared/figure-words'
import { findingTitle } from '@shared/findings'
import { MEDIA_WORDS, type MediaSummary } from '@shared/media'
import type { RunDetail, RunState, RunSummary } from '@shared/model'
import { describeContents, describePlace } from '@shared/run-file-words'
import { describeSchedule } from '@shared/schedule'
import { colors, harmless, table } from './terminal'

export const STATE_COLORS: Record<RunState, (text: string) => string> = {
  queued: colors.yellow,
  starting: colors.cyan,
  running: colors.cyan,
  succeeded: colors.green,
  failed: colors.red,
  cancelled: colors.yellow,
  unknown: colors.dim,
}
const BAR_WIDTH = 20
const SHOWN_SETTINGS = 12
const SHOWN_CHECKPOINTS = 5
const SHOWN_FIGURES: [FigureId, string, FigureUnit][] = [
  ['stepSeconds', 'step time', 'seconds'],
  ['tokensPerSecond', 'tokens/s', 'count'],
  ['mfu', 'MFU', 'share'],
  ['trainersMfu', "trainer's own MFU", 'share'],
  ['ofu', 'OFU', 'share'],
  ['goodput', 'goodput', 'share'],
  ['gpuHours', 'GPU-hours', 'count'],
  ['cost', 'cost', 'dollars'],
]

export const stateOf = (run: RunSummary) =>
  STATE_COLORS[run.state](STATE_WORDS[run.state]) + (run.offline ? colors.dim(' (offline)') : '')
const joined = (parts: (string | false | null)[]) => parts.filter(Boolean).join(' · ')

function latestMetric({ headline }: RunSummary): string {
  const series = leadingSeries(headline)
  return series ? `${harmless(series.key)} ${formatValue(series.last)}` : ''
}

export function progressLine(run: RunSummary): string {
  const filled = Math.round((run.progress ?? 0) * BAR_WIDTH)
  const bar =
    run.progress === null
      ? ''
      : `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${formatPercent(run.progress)} `
  const phase = run.phase && run.phase.text !== 'Training' && describePhase(run.phase)
  const left = run.secondsLeft !== null && `${formatDuration(run.secondsLeft)} left`
  return (
    bar +
    (joined([describePosition(run), latestMetric(run), left, phase]) || STATE_WORDS[run.state])
  )
}

export function resultLine(run: RunSummary): string {
  const duration = run.elapsedSeconds !== null && formatDuration(run.elapsedSeconds)
  const summary = joined([describeOutcome(run), describePosition(run), latestMetric(run), duration])
  return `${colors.bold(harmless(fullName(run)))} ${stateOf(run)}${summary && ` · ${summary}`}${run.cause ? `\n${harmless(run.cause)}` : ''}`
}

export interface AddedColumns {
  heading: string[]
  /** By the run's id. */
  cells: Map<string, string[]>
}

export function runTable(runs: RunSummary[], added?: AddedColumns, sparklines?: string[]): string {
  const now = Date.now()
  const header = [
    'ID',
    'NAME',
    'HOST',
    'STATE',
    'PROGRESS',
    ...(added?.heading.map(harmless) ?? []),
    ...(sparklines ? ['CURVE'] : []),
    'LATEST',
    'UPDATED',
    '',
  ].map(colors.dim)
  const progress = (run: RunSummary) =>
    run.totalSteps === null
      ? formatCount(run.step)
      : `${formatCount(run.step)}/${formatCount(run.totalSteps)}`
  return table([
    header,
    ...runs.map((run, at) => [
      run.id,
      harmless(fullName(run)),
      run.host,
      stateOf(run),
      progress(run),
      ...(added?.cells.get(run.id)?.map(harmless) ?? []),
      ...(sparklines ? [colors.cyan(sparklines[at] ?? '')] : []),
      latestMetric(run),
      formatAgo(run.updatedAt, now),
      harmless(run.state === 'queued' ? (run.phase?.text ?? '') : (describeOutcome(run) ?? '')),
    ]),
  ])
}

function section(title: string, rows: string[][]): string[] {
  return rows.length === 0
    ? []
    : [
        '',
        colors.bold(title),
        table(
          rows.map((row) => row.map(harmless)),
          '  ',
        ),
      ]
}

/** The best, and the last few. */
function checkpointRows({ checkpoints }: RunDetail): string[][] {
  const shown = checkpoints.filter(
    (one, at) => one.best || one.latest || at >= checkpoints.length - SHOWN_CHECKPOINTS,
  )
  const rows = shown.map((one) => [
    describePlace(one),
    one.metric ? `${one.metric.key} ${formatValue(one.metric.value)}` : '',
    one.exists === false ? 'gone' : one.bytes === null ? '' : formatBytes(one.bytes),
    joined([one.best && 'best', one.latest && 'latest']),
    one.path,
  ])
  const more = checkpoints.length - shown.length
  return more > 0 ? [...rows, ['', '', '', '', `and ${more} more, in --json`]] : rows
}

export function runReport(run: RunDetail): string {
  const { launch } = run
  const elapsed = elapsedSeconds(run, Date.now())
  const place = (run.job && run.files[0]) ?? run.source.path
  const overview: [string, string | false | null][] = [
    [
      'Progress',
      joined([
        run.phase && describePhase(run.phase),
        describePosition(run),
        run.attempts > 1 && `attempt ${run.attempts}`,
      ]),
    ],
    [
      'Time',
      joined([
        elapsed !== null && `${formatDuration(elapsed)} elapsed`,
        run.secondsLeft !== null && `${formatDuration(run.secondsLeft)} left`,
        run.updatedAt !== null && `last write ${formatAgo(run.updatedAt, Date.now())}`,
      ]),
    ],
    [
      'Ending',
      joined([describeOutcome(run), run.exitStatus !== null && `exit status ${run.exitStatus}`]),
    ],
    ['Cause', run.cause],
    ['Job', run.job && joined([run.job.id, run.job.state, run.job.nodes])],
    ['Warning', run.job?.overrunSeconds != null && describeOverrun(run.job.overrunSeconds)],
    ['Command', launch && formatCommand(launch.command)],
    ...run.earlierLaunches.map(({ command, hasOtherCode }): [string, string] => [
      'Earlier',
      formatCommand(command) + (hasOtherCode ? ' (with other code)' : ''),
    ]),
    ['Options', run.submission && formatCommand(run.submission.options)],
    ['Schedule', !!launch?.schedule && describeSchedule(launch.schedule)],
    ...run.retryNotes.map((note, at): [string, string] => [at === 0 ? 'Retries' : '', note]),
    ['Set-up', launch?.setup ?? null],
    [
      'Folder',
      launch?.cwd ? `${launch.cwd} on ${run.host === 'local' ? launch.hostname : run.host}` : null,
    ],
    [
      'Commit',
      launch?.git
        ? launch.git.commit + (launch.git.dirty ? ' with uncommitted changes' : '')
        : null,
    ],
    ['Source', !launch?.cwd && (run.host === 'local' ? place : `${run.host}:${place}`)],
    ['Project', run.project],
    ['Jobs', run.jobs.join(', ')],
    ['Tags', run.tags.join(', ')],
    ...run.links.map(({ tracker, url }): [string, string] => [tracker, url]),
  ]
  const series = run.series
    .filter((one) => !one.hidden)
    .map((one) => [
      one.key,
      one.role,
      formatCount(one.count),
      formatWithUnit(one.last, one.unit),
      formatValue(one.min),
      formatValue(one.max),
      one.firstStep === null
        ? ''
        : `${one.byEpoch ? 'epochs ' : ''}${formatCount(one.firstStep)} to ${formatCount(one.lastStep)}`,
    ])
  const settings = Object.entries(run.settings).map(([name, value]) => [name, String(value)])
  const moreSettings =
    settings.length > SHOWN_SETTINGS
      ? [[`and ${settings.length - SHOWN_SETTINGS} more, in --json`, '']]
      : []
  return [
    `${colors.bold(harmless(run.name))}  ${stateOf(run)}  ${colors.dim(run.id)}`,
    table(
      overview.flatMap(([label, text]) => (text ? [[colors.dim(label), harmless(text)]] : [])),
      '  ',
    ),
    ...section(
      'Findings',
      run.findings.map(({ kind, text }) => [findingTitle(kind), text]),
    ),
    ...section(
      'Series',
      series.length > 0
        ? [['key', 'role', 'points', 'last', 'min', 'max', 'steps'], ...series]
        : [],
    ),
    ...section(
      'Results',
      Object.entries(run.results).map(([name, value]) => [name, formatValue(value)]),
    ),
    ...section(
      'Efficiency',
      SHOWN_FIGURES.flatMap(([id, label, unit]) =>
        run.efficiency[id] === null
          ? []
          : [[label, formatQuantity({ value: run.efficiency[id], unit })]],
      ),
    ),
    ...run.efficiency.cautions.map((text) => colors.yellow(`  ${harmless(text)}`)),
    ...section(
      'Facts',
      Object.entries(run.facts).map(([name, fact]) => [
        name,
        formatFact(fact),
        describeSource(fact),
      ]),
    ),
    ...section('Media', mediaRows(run.media.slice(0, SHOWN_SETTINGS))),
    ...section('Checkpoints', checkpointRows(run)),
    ...section(
      'Files',
      run.fileList.length > 1
        ? run.fileList.map((file) => [file.path, describeContents(file)])
        : [],
    ),
    ...section('Settings', [...settings.slice(0, SHOWN_SETTINGS), ...moreSettings]),
    ...section(
      'From the log',
      run.state === 'failed' ? (run.evidence?.lines.map((line) => [line]) ?? []) : [],
    ),
  ].join('\n')
}

export const mediaRows = (media: MediaSummary[]): string[][] =>
  media.map(({ key, kind, count, firstStep, lastStep, byEpoch, bytes }) => [
    key,
    plural(count, MEDIA_WORDS[kind]),
    `${byEpoch ? 'epoch' : 'step'} ${[...new Set([firstStep, lastStep])].map(formatCount).join(' to ')}`,
    formatBytes(bytes),
  ])
