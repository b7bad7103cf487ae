// The commands that change how logs are read: `corrections` and `patterns`.
import { UsageError } from '@shared/errors'
import type { RunDetail } from '@shared/model'
import type { Correction, ExplainedKind } from '@shared/reading'
import { currentRun, withMonitor, type Ask } from './client'
import { explanationReport } from './explain'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface Options {
  json?: boolean
  run?: string
}

export type NumberPlace = Pick<Correction, 'kind' | 'slot'>

async function explanationsOf(ask: Ask, { id, name, logs }: RunDetail) {
  if (logs.length === 0) throw new Error(`${name} has no text log; its files hold only metrics.`)
  return Promise.all(
    logs.map(async (log) => ({
      log: log.name,
      ...(await ask('logs.explain', { run: id, log: log.id })),
    })),
  )
}

/** Says which series the run has gained or lost, once it has been read again. */
async function reportChange(ask: Ask, before: RunDetail | null, { json }: Options, reply: unknown) {
  if (before) await ask('runs.read', { runs: [before.id] })
  const keysOf = (run: RunDetail | null) => run?.series.map(({ key }) => key) ?? []
  const [old, now] = [keysOf(before), keysOf(before && (await ask('runs.get', { run: before.id })))]
  const gained = now.filter((key) => !old.includes(key))
  const lost = old.filter((key) => !now.includes(key))
  const sentences = [
    before ? `Read ${before.name} again.` : 'Runs keep what they have, until they are read again.',
    gained.length > 0 && `New series: ${gained.join(', ')}.`,
    lost.length > 0 && `Gone: ${lost.join(', ')}.`,
  ]
  if (json) printJson(reply)
  else print(harmless(sentences.filter(Boolean).join(' ')))
  return 0
}

const runIn = (ask: Ask, { run }: Options) => (run === undefined ? null : currentRun(ask, run))

export function explainRun(reference: string, options: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const explanations = await explanationsOf(ask, await currentRun(ask, reference))
    if (options.json) printJson(explanations)
    else print(explanations.map((one) => explanationReport(one.log, one, true)).join('\n\n'))
    return 0
  })
}

export function addCorrection(
  reference: string,
  { kind, slot }: NumberPlace,
  use: Correction['use'],
  options: Options & { name?: string },
): Promise<number> {
  const { name } = options
  if (name !== undefined && use !== 'metric') throw new UsageError('--name is for a metric.')
  return withMonitor(async (ask) => {
    const run = await currentRun(ask, reference)
    const kinds: ExplainedKind[] = (await explanationsOf(ask, run)).flatMap((one) => one.kinds)
    const { template = '', numbers = [] } = kinds.find(({ id }) => id === kind) ?? {}
    const number = numbers[slot]
    if (!number)
      throw new UsageError(
        `Its logs have no such number. See: stepwatch corrections show ${run.id}`,
      )
    if (use === 'step' && !number.isWhole)
      throw new UsageError('Only a whole number can be a step.')
    const readAs = number.takenFor === 'metric' ? number.name : undefined
    await ask('corrections.set', { run: run.id, kind, slot, use, template, name, readAs })
    return reportChange(ask, run, options, await ask('corrections.list', {}))
  })
}

export function listCorrections({ json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const all = await ask('corrections.list', {})
    const rows = all.map(({ kind, slot, use, name = '', template }) =>
      [`${kind}:${slot}`, use, name, template].map(harmless),
    )
    if (json) printJson(all)
    else if (all.length === 0) print('No corrections. Try: stepwatch corrections show last')
    else print(table([['NUMBER', 'TAKEN FOR', 'NAME', 'LINE'].map(colors.dim), ...rows]))
    return 0
  })
}

export function removeCorrection({ kind, slot }: NumberPlace, options: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const all = await ask('corrections.list', {})
    if (!all.some((one) => one.kind === kind && one.slot === slot))
      throw new Error(`There is no correction ${kind}:${slot}.`)
    const run = await runIn(ask, options)
    await ask('corrections.remove', { run: run?.id, kind, slot })
    return reportChange(ask, run, options, await ask('corrections.list', {}))
  })
}

export function addPattern(reference: string, name: string, template: string, options: Options) {
  return withMonitor(async (ask) => {
    const run = await currentRun(ask, reference)
    await ask('patterns.add', { run: run.id, pattern: { name, template } })
    await reportChange(ask, run, options, await ask('patterns.list', {}))
    const { series } = await ask('runs.get', { run: run.id })
    if (!series.some(({ key }) => key === name.trim()))
      warn('No line of its logs fits the pattern.')
    return 0
  })
}

export function listPatterns({ json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    const all = await ask('patterns.list', {})
    const rows = all.map(({ name, template }) => [name, template].map(harmless))
    if (json) printJson(all)
    else if (all.length === 0) print('No patterns.')
    else print(table([['NAME', 'PATTERN'].map(colors.dim), ...rows]))
    return 0
  })
}

export function removePattern(name: string, options: Options): Promise<number> {
  return withMonitor(async (ask) => {
    if (!(await ask('patterns.list', {})).some((one) => one.name === name))
      throw new Error(`There is no pattern "${name}".`)
    const run = await runIn(ask, options)
    await ask('patterns.remove', { run: run?.id, name })
    return reportChange(ask, run, options, await ask('patterns.list', {}))
  })
}
