// Filters and sorts runs, and reads the columns that a script has named.
import type { Directions } from '@shared/comparison'
import type { Payload } from '@shared/contract'
import { formatCount } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { RunSummary, Setting } from '@shared/model'
import type { Column } from '@shared/run-table'
import {
  MAX_SELECTED_COLUMNS,
  type CellKind,
  type SelectedRow,
  type Selection,
} from '@shared/selection'
import { suggestion } from '@shared/suggestion'
import { directionOf } from '../series/direction'
import { filterRuns, valueNamesIn } from './filter'
import { namedValue, namesIn, type NamedValue } from './named-values'
import { resultIn, settingIn } from './profile'
import { FIELDS, testStandsInFor, type ListedRun } from './run-cells'
import { defaultColumns, orderOf } from './run-table'
import { surveyOf } from './survey'

type Request = Omit<Payload<'runs.select'>, 'among'>

const OWN_FIELDS = new Map<string, (run: RunSummary) => Setting>([
  ...Object.entries(FIELDS),
  ['id', (run) => run.id],
  ['ending', (run) => run.ending],
  ['notes', (run) => run.notes || null],
  ['path', (run) => run.source.path],
])
const FIELD_KINDS: Record<string, CellKind> = {
  started: 'time',
  duration: 'seconds',
  progress: 'share',
}
const OF_ONE_SORT = /^(setting|result)[.:](.+)$/s
const WILDCARD = /^(setting|result|last|best|min|max)([.:])\*$/

/** `setting.host` is the setting, where `host` is the run's own field. */
function valueOfOneSort(sort: string, name: string, runs: ListedRun[]): NamedValue | string {
  const isSetting = sort === 'setting'
  const read: NamedValue['read'] = ({ profile }) =>
    isSetting ? settingIn(profile, name) : resultIn(profile, name)
  return runs.some((run) => read(run) !== undefined)
    ? { read, kindIn: () => (isSetting ? 'setting' : 'metric') }
    : `No run has a ${sort} "${name}".${suggestion(name, namesIn(runs))}`
}

function columnNamed(name: string, runs: ListedRun[], directions: Directions): NamedValue {
  const field = OWN_FIELDS.get(name)
  if (field) return { read: (run) => field(run.summary), kindIn: () => FIELD_KINDS[name] ?? 'text' }
  const [, sort, own] = OF_ONE_SORT.exec(name) ?? []
  const ofSort = sort && valueOfOneSort(sort, own!, runs)
  if (typeof ofSort === 'object') return ofSort
  const value = namedValue(name, runs, directions, [...OWN_FIELDS.keys()])
  if (typeof value === 'object') return value
  throw new UsageError(ofSort ?? value)
}

/** `setting.*` and the like stand for all that the runs have. */
function expanded(name: string, runs: ListedRun[]): string[] {
  const [, sort, mark] = WILDCARD.exec(name) ?? []
  if (!sort) return [name]
  const { settings, results, metrics } = surveyOf(runs)
  const names = sort === 'setting' ? settings.all : sort === 'result' ? results : metrics
  return names.map((one) => sort + mark! + one)
}

const asName = (column: Column) => column.replace(':', '.')

function notesOn(name: string, { metric }: NamedValue, runs: ListedRun[], directions: Directions) {
  const profiles = runs.flatMap((run) => (metric?.of(run) ? [metric.of(run)!] : []))
  const asLogged = [...new Set(profiles.flatMap((profile) => profile[8] ?? []))]
  const hasNoBest =
    metric?.which === 'best' &&
    profiles.some(([, role]) => directionOf(metric.key, role, directions) === 'neither')
  return [
    hasNoBest &&
      `Neither way is known to be better, so ${name} is the last value. There are min. and max. too.`,
    asLogged.length > 0 &&
      `${name} takes each run's series as logged, unlike their own columns: some have ${asLogged.join(', ')}.`,
  ].filter((note) => note !== false)
}

/** A role stands for the validation series. A formula may have taken the test one for it too. */
function isTestStandIn({ metric }: NamedValue, run: ListedRun): boolean {
  const namesRole = metric?.key.split(/[^\w/]+/).some((word) => testStandsInFor(word)(run))
  return !!namesRole && metric!.of(run)?.[5] === 'test'
}

/** `-name` sorts downwards. Later names decide only between equals. */
function sortedBy(names: string[], runs: ListedRun[], column: (name: string) => NamedValue) {
  return names.reduceRight((sorted, name) => {
    const { read } = column(name.replace(/^-/, ''))
    const order = orderOf(name.startsWith('-'))
    return sorted
      .map((run) => ({ run, cell: read(run) ?? null }))
      .sort((a, b) => order(a.cell, b.cell))
      .map(({ run }) => run)
  }, runs)
}

/** Throws a `FilterError` for a wrong filter, and a `UsageError` for a wrong column. */
export function selectRuns(
  all: ListedRun[],
  { filter = '', columns, sort = [], offset = 0, limit = Infinity, ...request }: Request,
  directions: Directions,
): Selection {
  const matching = filterRuns(filter, all, directions, request.takesArchived)
  // A name is known if any run has it. The matching ones come first, since formulas are costly.
  const candidates = [...new Set([...matching, ...all])]
  const known = new Map<string, NamedValue>()
  const column = (name: string) => {
    if (!known.has(name)) known.set(name, columnNamed(name, candidates, directions))
    return known.get(name)!
  }

  const page = sortedBy(sort, matching, column).slice(offset, offset + limit)
  const asked = [...valueNamesIn(filter), ...sort.map((name) => name.replace(/^-/, ''))]
  const usual = request.addsUsual ? defaultColumns(matching, directions).map(asName) : []
  const isAsked = (name: string) => asked.includes(name.replace(/^setting\./, ''))
  const wanted = columns ?? [...asked, ...usual.filter((name) => !isAsked(name))]
  const names = [...new Set(wanted.flatMap((name) => expanded(name, page)))]
  if (names.length > MAX_SELECTED_COLUMNS)
    throw new UsageError(`There can be at most ${formatCount(MAX_SELECTED_COLUMNS)} columns.`)

  const values = names.map(column)
  const rowOf = (run: ListedRun): SelectedRow => {
    const testColumns = names.filter((_, at) => isTestStandIn(values[at]!, run))
    return {
      id: run.summary.id,
      name: run.summary.name,
      cells: values.map(({ read }) => read(run) ?? null),
      ...(testColumns.length > 0 && { testColumns }),
    }
  }
  return {
    problem: null,
    columns: names.map((name, at) => ({ name, kind: values[at]!.kindIn(page) })),
    rows: page.map(rowOf),
    total: matching.length,
    notes: [...known].flatMap(([name, value]) =>
      notesOn(name, value, sort.length > 0 ? matching : page, directions),
    ),
  }
}
