// The commands that show what the catalog holds: `ls`, `show`, `series` and `logs`.
import { setTimeout as pause } from 'node:timers/promises'
import { plainText } from '@shared/ansi'
import { UsageError } from '@shared/errors'
import type { Axis, LogInfo, RunSummary } from '@shared/model'
import {
  currentRun,
  ifWritable,
  logInFor,
  noteIfWatched,
  withLabels,
  withMonitor,
  type Ask,
} from './client'
import { isOver } from './control-commands'
import { runReport, runTable } from './describe'
import { print, printJson, usesColor, warn } from './terminal'

interface JsonOption {
  json?: boolean
}

const WATCH_MS = 1000
const FOLLOW_MS = 250
const PAGE_ROWS = 5000

/** A wrong filter is shown with its faulty part underlined. */
async function matchingRuns(ask: Ask, filter: string): Promise<RunSummary[]> {
  const { runs } = await ask('runs.list', {})
  if (filter === '') return runs.filter((run) => !run.archived)
  const { problem, groups } = await ask('runs.table', { filter, columns: [] })
  if (problem) {
    const underline = ' '.repeat(problem.from) + '^'.repeat(problem.to - problem.from)
    throw new UsageError(`${problem.text}\n  ${filter}\n  ${underline}`)
  }
  const ids = new Set(groups[0]!.rows.map(({ id }) => id))
  return runs.filter(({ id }) => ids.has(id))
}

export function lsCommand(
  filter: string[],
  options: JsonOption & { watch?: boolean },
): Promise<number> {
  const words = filter.join(' ').trim()
  return withMonitor(async (ask) => {
    for (let shown = ''; ; await pause(WATCH_MS)) {
      await ifWritable(ask('runs.refresh', {}))
      const runs = await withLabels(ask, await matchingRuns(ask, words))
      const none =
        words.length > 0 ? 'No run matches.' : 'No runs yet. Try: stepwatch run -- python train.py'
      const text = options.json ? JSON.stringify(runs) : runs.length > 0 ? runTable(runs) : none
      if (text !== shown && options.json) printJson(runs)
      else if (text !== shown)
        print(options.watch && process.stdout.isTTY ? `\x1b[H\x1b[2J${text}` : text)
      shown = text
      if (!options.watch) return 0
    }
  })
}

export function showCommand(reference: string, options: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    let run = await currentRun(ask, reference)
    if (run.checkpoints.length > 0) {
      await ifWritable(ask('runs.checkCheckpoints', { run: run.id }))
      run = await ask('runs.get', { run: run.id })
    }
    if (options.json) printJson(run)
    else print(runReport(run))
    if (!options.json) run.warnings.forEach((warning) => warn(warning))
    return 0
  })
}

export function seriesCommand(
  reference: string,
  key: string,
  options: JsonOption & { x?: Axis; points?: number },
): Promise<number> {
  return withMonitor(async (ask) => {
    const { id } = await currentRun(ask, reference)
    const series = await ask('series.points', {
      run: id,
      key,
      axis: options.x,
      limit: options.points,
    })
    if (options.json) print(JSON.stringify(series))
    else
      print(
        [[series.axis.replace(/^series:/, ''), plainText(series.key)], ...series.points]
          .map((row) => row.join('\t'))
          .join('\n'),
      )
    return 0
  })
}

/** Prints a log's rows as they become final. The last row may still be redrawn, so it waits while following. */
class LogPrinter {
  private next: number | undefined

  constructor(
    private readonly ask: Ask,
    readonly log: LogInfo,
    private readonly count: number,
  ) {}

  async take(isFinal: boolean): Promise<string[]> {
    const page = (from: number | undefined, count: number) =>
      this.ask('logs.page', { log: this.log.id, from, count })
    const { total, isLastRowFinal } = await page(0, 0)
    const end = isFinal || isLastRowFinal ? total : total - 1
    const rows: string[] = []
    for (
      this.next ??= Math.max(0, total - this.count);
      this.next < end;
      this.next = Math.min(end, this.next + PAGE_ROWS)
    ) {
      rows.push(...(await page(this.next, Math.min(PAGE_ROWS, end - this.next))).rows)
    }
    return rows
  }
}

export function logsCommand(
  reference: string,
  options: JsonOption & { lines: number; follow?: boolean },
): Promise<number> {
  return withMonitor(async (ask) => {
    let run = await currentRun(ask, reference)
    if (options.follow) run = await logInFor(ask, run)
    if (run.logs.length === 0)
      throw new Error(`${run.name} has no text log; its files hold only metrics.`)
    const printers: LogPrinter[] = []
    for (let last: LogPrinter | undefined; ; run = await currentRun(ask, run.id)) {
      const goesOn = !!options.follow && !isOver(run)
      const lines: string[] = []
      // A retried command has a log for each attempt, and one that begins meanwhile is shown whole.
      const count = printers.length > 0 ? Infinity : options.lines
      for (const log of run.launch?.schedule ? run.logs.toSorted((a, b) => a.id - b.id) : run.logs)
        if (!printers.some((one) => one.log.id === log.id))
          printers.push(new LogPrinter(ask, log, count))
      for (const printer of printers) {
        const rows = await printer.take(!goesOn)
        if (rows.length > 0 && printers.length > 1 && printer !== last && !options.json)
          lines.push(`==> ${printer.log.name} <==`)
        if (rows.length > 0) last = printer
        for (const row of rows)
          lines.push(usesColor && !options.json ? `${row}\x1b[0m` : plainText(row))
      }
      if (options.json && (lines.length > 0 || !options.follow)) print(JSON.stringify({ lines }))
      else if (lines.length > 0) print(lines.join('\n'))
      if (!goesOn) break
      await pause(FOLLOW_MS)
    }
    if (options.follow) await noteIfWatched(ask, run.id)
    return 0
  })
}
