// `stepwatch search`.
import type { Payload } from '@shared/contract'
import { formatCount, plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import type { RunSummary } from '@shared/model'
import { chosenRuns, matchingRuns, type WhereOption } from './choosing'
import { withMonitor, type Ask } from './client'
import { colors, harmless, print, printJson, statusLine } from './terminal'

export interface RunMatches {
  run: string
  name: string
  count: number
  /** The first ones. `line` counts from 1, with redrawn lines as one. */
  lines: { log: number; line: number; text: string }[]
}

/** Only runs with a match, in the order of `runs`, each as soon as its logs have been searched. */
export async function* searchRuns(ask: Ask, runs: RunSummary[], text: string, quoted: number) {
  for (const [at, { id, name }] of runs.entries()) {
    statusLine.show(`Searching ${formatCount(at + 1)} of ${plural(runs.length, 'run')}: ${name}`)
    const found: RunMatches = { run: id, name, count: 0, lines: [] }
    let from: Payload<'logs.searchRuns'>['from']
    do {
      const lines = quoted - found.lines.length
      const { matches, next } = await ask('logs.searchRuns', { runs: [id], text, from, lines })
      for (const { log, count, lines: own } of matches) {
        found.count += count
        for (const { row, text: line } of own.slice(0, quoted - found.lines.length))
          found.lines.push({ log, line: row + 1, text: line })
      }
      from = next ?? undefined
    } while (from)
    statusLine.clear()
    if (found.count > 0) yield found
  }
}

/** Without a choice, all runs but the archived, the newest first. */
export async function searchedRuns(ask: Ask, references: string[], { where }: WhereOption) {
  if (references.length > 0) return chosenRuns(ask, references, { where })
  return (await matchingRuns(ask, where ?? '')).reverse()
}

function report({ run, name, count, lines }: RunMatches): string {
  const more = count - lines.length
  return [
    `${colors.bold(harmless(name))}  ${colors.dim(run)}  ${plural(count, 'line')}`,
    ...lines.map(({ line, text }) => `${colors.dim(String(line).padStart(8))}  ${harmless(text)}`),
    ...(more > 0 && lines.length > 0
      ? [colors.dim(`          and ${formatCount(more)} more`)]
      : []),
  ].join('\n')
}

export function searchCommand(
  text: string,
  references: string[],
  options: WhereOption & { lines: number; json?: boolean },
): Promise<number> {
  if (text === '') throw new UsageError('Say what to search for.')
  return withMonitor(async (ask) => {
    const runs = await searchedRuns(ask, references, options)
    const all: RunMatches[] = []
    for await (const found of searchRuns(ask, runs, text, options.lines)) {
      all.push(found)
      if (!options.json) print(report(found))
    }
    if (options.json) printJson(all)
    else if (all.length === 0) print(`Not found in the logs of ${plural(runs.length, 'run')}.`)
    return 0
  })
}
