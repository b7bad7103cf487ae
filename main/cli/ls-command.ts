// `stepwatch ls`.
import { setTimeout as pause } from 'node:timers/promises'
import { fullName } from '@shared/display'
import { UsageError } from '@shared/errors'
import { leadingSeries } from '@shared/leading-series'
import type { RunSummary } from '@shared/model'
import type { Selection } from '@shared/selection'
import { NO_MATCH, select, summariesOf } from './choosing'
import { ifWritable, withLabels, withMonitor, type Ask } from './client'
import { runTable, type AddedColumns } from './describe'
import { colors, harmless, jsonText, print, table, warnOnce } from './terminal'

export interface LsOptions {
  columns?: string[]
  sort?: string[]
  limit?: number
  format?: 'csv' | 'markdown'
  watch?: boolean
  json?: boolean
}

const WATCH_MS = 1000
const SPARKLINE_WIDTH = 12
/** Each takes a look at its run's points, so a long list has them only at its top. */
const MAX_SPARKLINES = 40
const NO_RUNS = 'No runs yet. Try: stepwatch run -- python train.py'
/** The plain list has these already. */
const LISTED = new Set(['id', 'name', 'host', 'state', 'step'])

const words = () => import('./selection-text')

async function sparklinesOf(ask: Ask, runs: RunSummary[]): Promise<string[]> {
  const { axisOf, sparkline } = await import('./text-charts')
  const lines: string[] = []
  for (const { id, headline } of runs.slice(0, MAX_SPARKLINES)) {
    const series = leadingSeries(headline)
    const [curve] = series
      ? await ask('series.curves', {
          curves: [{ run: id, key: series.key }],
          axis: axisOf(series),
          range: null,
          columns: 4 * SPARKLINE_WIDTH,
        })
      : []
    lines.push(curve ? sparkline(curve, SPARKLINE_WIDTH) : '')
  }
  return lines
}

async function addedColumns(selection: Selection): Promise<AddedColumns> {
  const { cellWords } = await words()
  const isNew = (_: unknown, at: number) => !LISTED.has(selection.columns[at]!.name)
  const { columns, rows } = selection
  return {
    heading: columns.map(({ name }) => name).filter(isNew),
    cells: new Map(rows.map((row) => [row.id, cellWords(selection, row).filter(isNew)])),
  }
}

/** The usual columns, and those that the filter and the order name. */
async function plainList(ask: Ask, filter: string, options: LsOptions) {
  const { sort, limit, json } = options
  const selection = filter || sort ? await select(ask, { filter, sort, limit }) : null
  selection?.notes.forEach(warnOnce)
  const listed = selection
    ? await summariesOf(
        ask,
        selection.rows.map(({ id }) => id),
      )
    : (await ask('runs.list', {})).runs.filter((run) => !run.archived).slice(0, limit)
  const runs = await withLabels(ask, listed)
  const hasColumns = !!selection && selection.columns.length > 0
  if (json && hasColumns) {
    const { cellsByName } = await words()
    const cells = new Map(selection.rows.map((row) => [row.id, cellsByName(selection, row)]))
    return jsonText(runs.map((run) => ({ ...run, columns: cells.get(run.id) })))
  }
  if (json) return jsonText(runs)
  if (runs.length === 0) return filter ? NO_MATCH : NO_RUNS
  const added = hasColumns ? await addedColumns(selection) : undefined
  return runTable(runs, added, process.stdout.isTTY ? await sparklinesOf(ask, runs) : undefined)
}

async function chosenTable(ask: Ask, filter: string, options: LsOptions) {
  const { columns, sort, limit, format, json } = options
  const selected = await select(ask, { filter, columns, sort, limit, addsUsual: true })
  selected.notes.forEach(warnOnce)
  const { cellsByName, cellWords, csvOf, markdownOf, withIdentity } = await words()
  const isForPeople = format === 'markdown' || (!format && !json)
  const rows = isForPeople
    ? (await withLabels(ask, selected.rows)).map((row) => ({ ...row, name: fullName(row) }))
    : selected.rows
  const selection = withIdentity({ ...selected, rows })
  if (format) {
    const text = format === 'csv' ? csvOf(selection) : markdownOf(selection)
    if (json) return jsonText({ format, text: `${text}\n` })
    return process.stdout.isTTY ? text.split('\n').map(harmless).join('\n') : text
  }
  if (json) return jsonText(selection.rows.map((row) => cellsByName(selection, row)))
  if (selection.rows.length === 0) return filter ? NO_MATCH : NO_RUNS
  return table([
    selection.columns.map(({ name }) => colors.dim(harmless(name))),
    ...selection.rows.map((row) => cellWords(selection, row).map(harmless)),
  ])
}

export function lsCommand(terms: string[], options: LsOptions): Promise<number> {
  if (options.watch && options.format) throw new UsageError('Choose one of --watch and --format.')
  const filter = terms.join(' ').trim()
  const list = options.columns || options.format ? chosenTable : plainList
  const drawsOver = options.watch && process.stdout.isTTY && !options.json
  return withMonitor(async (ask) => {
    for (let shown = ''; ; await pause(WATCH_MS)) {
      await ifWritable(ask('runs.refresh', {}))
      const text = await list(ask, filter, options)
      if (text !== shown) print(drawsOver ? `\x1b[H\x1b[2J${text}` : text)
      shown = text
      if (!options.watch) return 0
    }
  })
}
