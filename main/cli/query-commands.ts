// The commands that print what a run has logged: `series` and `logs`.
import { setTimeout as pause } from 'node:timers/promises'
import { plainText } from '@shared/ansi'
import type { Axis, LogInfo } from '@shared/model'
import { currentRun, isOver, logInFor, noteIfWatched, withMonitor, type Ask } from './client'
import { print, usesColor } from './terminal'

interface JsonOption {
  json?: boolean
}

const FOLLOW_MS = 250
const PAGE_ROWS = 5000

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
