// One page about a run. It holds nothing that depends on when or how Stepwatch read the run.
import {
  describeOutcome,
  describePosition,
  formatCommand,
  formatCount,
  formatDuration,
  formatSetting,
  formatValue,
  formatWithUnit,
  STATE_WORDS,
} from '@shared/display'
import { TIME_USES, type Figure } from '@shared/efficiency'
import { describeSource, FACT_WORDS, formatFact } from '@shared/facts'
import { describeMissing, formatQuantity } from '@shared/figure-words'
import { isLive, type FactKey } from '@shared/model'
import { groupBy } from '../../model/group-by'
import { efficiencyOf } from '../efficiency/efficiency'
import { detailOf } from '../run-detail'
import type { RunView } from '../run-view'

const PASSPORT_VERSION = 1

const isoTime = (time: number | null) => (time === null ? null : new Date(time).toISOString())

export function passportOf(view: RunView, now: number, withSystem: boolean) {
  const run = detailOf(view, now)
  const { figures, timeSplit, loss, cautions } = efficiencyOf(view, run, now)
  const { launch } = run
  const hasEnded = !isLive(run.state)
  return {
    passport: PASSPORT_VERSION,
    name: run.name,
    tags: run.tags,
    notes: run.notes,
    command: launch?.command ?? null,
    folder: launch?.cwd ?? null,
    host: launch?.hostname ?? run.host,
    job: run.job && { id: run.job.id, state: run.job.state, nodes: run.job.nodes },
    commit: launch?.git ?? null,
    files: run.files.map((path) => path.split(/[\\/]/).at(-1)!),
    state: run.state,
    ending: run.ending,
    outcome: describeOutcome(run),
    cause: run.cause,
    evidence: run.evidence?.lines ?? [],
    exitStatus: run.exitStatus,
    position: describePosition(run),
    step: run.step,
    totalSteps: run.totalSteps,
    attempts: run.attempts,
    startedAt: isoTime(run.startedAt),
    // Without a known start, the end is only the file's date, which a copy does not keep.
    endedAt: run.startedAt === null ? null : isoTime(run.endedAt),
    elapsedSeconds: run.elapsedSeconds,
    settings: run.settings,
    settingSources: Object.entries(view.settingSources()).map(([name, source]) => ({
      name,
      source,
    })),
    facts: run.facts,
    results: run.results,
    metrics: run.series
      .filter(({ hidden }) => !hidden)
      .map(({ key, role, unit, count, last, min, max, lastStep }) => ({
        key,
        role,
        unit,
        count,
        last,
        min,
        max,
        lastStep,
        source: view.filesOf(key),
      })),
    ...(withSystem && {
      system: run.system.map(({ key, unit, count, min, max }) => ({ key, unit, count, min, max })),
    }),
    efficiency: Object.fromEntries(
      Object.entries(figures).filter(([id]) => !(hasEnded && id.endsWith('AtEnd'))),
    ),
    timeSplit,
    remarks: [...cautions, ...(loss ? [loss] : [])],
    findings: run.findings.map(({ kind, step, text }) => ({ kind, step, text })),
  }
}

export type Passport = ReturnType<typeof passportOf>

/** Names and log lines stay text: none of their signs starts a link, a tag or a cell. */
const escaped = (text: string) =>
  text.replace(/[\\`*[\]<>|#&~$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&').replace(/\s*\n\s*/g, ' ')

function table(heading: string[], rows: (string | false | null | undefined)[][]): string[] {
  const filled = rows.filter((row) => row[1]).map((row) => row.map((cell) => escaped(cell || '')))
  return filled.length === 0
    ? []
    : [
        [heading, heading.map(() => '---'), ...filled]
          .map((cells) => `| ${cells.join(' | ')} |`)
          .join('\n'),
      ]
}

const section = (title: string, ...blocks: string[][]) =>
  blocks.flat().length === 0 ? [] : [`## ${title}`, ...blocks.flat()]
const list = (items: string[]) =>
  items.length === 0 ? [] : [items.map((item) => `- ${escaped(item)}`).join('\n')]

function derivation({ source, inputs }: Figure): string {
  const values = inputs.map((input) => `${input.label} ${formatQuantity(input)}`)
  return source + (values.length > 0 ? `, with ${values.join(', ')}` : '')
}

export function passportMarkdown(run: Passport): string {
  const figures = Object.values(run.efficiency)
  const unknown = figures.filter(
    ({ label, value }) => value === null && /^(MFU|OFU|Goodput|Cost)$/.test(label),
  )
  const uses = Object.entries(TIME_USES).flatMap(([use, label]) => {
    const seconds = run.timeSplit?.[use as keyof typeof TIME_USES]
    return seconds ? `${label.toLowerCase()} ${formatDuration(seconds)}` : []
  })
  const sources = new Map(run.settingSources.map(({ name, source }) => [name, source]))
  // A trainer has a hundred settings, which as rows of a table would fill pages.
  const settingsBySource = [
    ...groupBy(Object.entries(run.settings), ([name]) => sources.get(name) ?? 'the log'),
  ].map(([source, own]) => {
    const pairs = own.map(([name, value]) => `${name} = ${formatSetting(value)}`)
    return `From ${source}: ${pairs.join('; ')}`
  })
  const blocks = [
    `# ${escaped(run.name)}`,
    escaped([STATE_WORDS[run.state], run.outcome, run.position].filter(Boolean).join(' · ')),
    ...(run.notes ? [escaped(run.notes)] : []),
    ...table(
      ['What ran', ''],
      [
        ['Command', run.command && formatCommand(run.command)],
        ['Folder', run.folder],
        ['Host', run.host],
        ['Job', run.job && [run.job.id, run.job.nodes].filter(Boolean).join(' on ')],
        [
          'Commit',
          run.commit && run.commit.commit + (run.commit.dirty ? ', with uncommitted changes' : ''),
        ],
        ['Started', run.startedAt],
        ['Duration', run.elapsedSeconds !== null && formatDuration(run.elapsedSeconds)],
        ['Attempts', run.attempts > 1 && String(run.attempts)],
        ['Exit status', run.exitStatus !== null && String(run.exitStatus)],
        ['Tags', run.tags.join(', ')],
        ['Read from', run.files.join(', ')],
      ],
    ),
    ...section(
      'Ending',
      run.cause ? [escaped(run.cause)] : [],
      run.cause && run.evidence.length > 0
        ? [run.evidence.map((line) => `    ${line}`).join('\n')]
        : [],
    ),
    ...section('Findings', list(run.findings.map(({ text }) => text))),
    ...section(
      'Results',
      table(
        ['Result', 'Value'],
        Object.entries(run.results).map(([name, value]) => [name, formatValue(value, 6)]),
      ),
      table(
        ['Metric', 'Last', 'At step', 'Lowest', 'Highest', 'Source'],
        run.metrics.map((one) => [
          one.key,
          formatWithUnit(one.last, one.unit),
          formatCount(one.lastStep),
          formatValue(one.min),
          formatValue(one.max),
          one.source.join(', '),
        ]),
      ),
    ),
    ...section(
      'Efficiency and cost',
      table(
        ['Figure', 'Value', 'How'],
        figures.map((one) => [
          one.label,
          one.value !== null && formatQuantity(one),
          derivation(one),
        ]),
      ),
      list([
        ...(uses.length > 0 ? [`Wall time: ${uses.join(', ')}.`] : []),
        ...run.remarks,
        ...unknown.map((one) => `${one.label} is not known. ${describeMissing(one)}.`),
      ]),
    ),
    ...section(
      'System',
      table(
        ['Reading', 'Samples', 'Lowest', 'Highest'],
        (run.system ?? []).map(({ key, unit, count, min, max }) => [
          key,
          formatCount(count),
          formatWithUnit(min, unit),
          formatWithUnit(max, unit),
        ]),
      ),
    ),
    ...section(
      'Facts',
      table(
        ['Fact', 'Value', 'Source'],
        Object.entries(run.facts).map(([key, fact]) => [
          FACT_WORDS[key as FactKey],
          formatFact(fact),
          describeSource(fact),
        ]),
      ),
    ),
    ...section('Settings', list(settingsBySource)),
  ]
  return `${blocks.join('\n\n')}\n`
}
