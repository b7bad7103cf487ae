// `stepwatch show`.
import { setTimeout as pause } from 'node:timers/promises'
import type { RunDetail } from '@shared/model'
import {
  checkedRun,
  currentRun,
  isOver,
  logInFor,
  noteIfWatched,
  withMonitor,
  type Ask,
} from './client'
import { progressLine, resultLine, runReport } from './describe'
import { harmless, jsonText, print, table, warn, warnOnce } from './terminal'

interface Options {
  fields?: string[]
  watch?: boolean
  json?: boolean
}

const WATCH_MS = 500

/** A single field is printed bare, for `$(…)`. */
async function fieldsText(ask: Ask, run: RunDetail, names: string[], json = false) {
  const fields = await (await import('./fields')).fieldsOf(ask, run, names, warnOnce)
  if (json) return jsonText(fields)
  const words = (value: unknown) =>
    harmless(typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value))
  if (names.length === 1) return words(fields[names[0]!])
  return table(names.map((name) => [harmless(name), words(fields[name])]))
}

/** Lines that are too long are cut by the terminal, which alone knows how wide their letters are.
 * It leaves the last letter of such a line in the last column, so that is wiped. */
async function screenOf(ask: Ask, run: RunDetail): Promise<string> {
  const { liveView } = await import('./live-view')
  const size = { columns: process.stdout.columns || 80, rows: (process.stdout.rows || 24) - 1 }
  const lines = await liveView(ask, run, { ...size, columns: size.columns - 1 })
  return `\x1b[?7l\x1b[H${lines.map((line) => `\x1b[2K${line}\x1b[${size.columns}G\x1b[K`).join('\n')}\x1b[?7h`
}

/** Until the run ends. What is no terminal gets a line for each change. */
async function watch(ask: Ask, first: RunDetail, { fields, json }: Options): Promise<void> {
  const draws = process.stdout.isTTY && process.env.TERM !== 'dumb' && !fields && !json
  const textOf = (run: RunDetail) => {
    if (fields) return fieldsText(ask, run, fields, json)
    if (draws) return screenOf(ask, run)
    return json ? jsonText(run) : isOver(run) ? resultLine(run) : harmless(progressLine(run))
  }
  // What was on the screen moves up, and stays in the terminal's history.
  if (draws) process.stdout.write('\n'.repeat(process.stdout.rows))
  for (let run = first, shown = ''; ; run = await currentRun(ask, run.id)) {
    const text = await textOf(run)
    if (text !== shown) process.stdout.write(draws ? `${text}\n\x1b[J` : `${text}\n`)
    shown = text
    if (isOver(run)) return noteIfWatched(ask, run.id)
    await pause(WATCH_MS)
  }
}

export function showCommand(reference: string, options: Options): Promise<number> {
  const { fields, json } = options
  return withMonitor(async (ask) => {
    const run = await checkedRun(ask, reference)
    if (options.watch) await watch(ask, await logInFor(ask, run), options)
    else if (fields) print(await fieldsText(ask, run, fields, json))
    else if (json) print(jsonText(run))
    else {
      print(runReport(run))
      run.warnings.forEach((warning) => warn(warning))
    }
    return 0
  })
}
