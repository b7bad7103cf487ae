// `stepwatch expressions`. They belong to a project, which is named by one of its runs.
import { UsageError } from '@shared/errors'
import { EXPRESSION_NAME, type LayoutChange } from '@shared/layout'
import type { RunDetail } from '@shared/model'
import { pointedAt } from './choosing'
import { currentRun, withMonitor, type Ask } from './client'
import { colors, harmless, print, printJson, table } from './terminal'

interface Options {
  json?: boolean
}

const expressionsOf = async (ask: Ask, { project }: RunDetail) =>
  (await ask('layouts.get', { project: project ?? '' })).expressions

async function list(ask: Ask, run: RunDetail, { json }: Options): Promise<number> {
  const all = await expressionsOf(ask, run)
  const rows = all.map(({ name, formula }) => [name, formula].map(harmless))
  if (json) printJson(all)
  else if (all.length === 0) print(`The project of ${harmless(run.name)} has no named expressions.`)
  else print(table([['NAME', 'FORMULA'].map(colors.dim), ...rows]))
  return 0
}

async function change(ask: Ask, run: RunDetail, wanted: LayoutChange, options: Options) {
  await ask('layouts.change', { project: run.project ?? '', change: wanted })
  return list(ask, run, options)
}

export const listExpressions = (reference: string, options: Options): Promise<number> =>
  withMonitor(async (ask) => list(ask, await currentRun(ask, reference), options))

export function addExpression(reference: string, name: string, formula: string, options: Options) {
  if (!EXPRESSION_NAME.pattern.test(name)) throw new UsageError(EXPRESSION_NAME.rule)
  return withMonitor(async (ask) => {
    const run = await currentRun(ask, reference)
    const problem = await ask('expressions.check', { run: run.id, formula, name })
    if (problem) throw pointedAt(formula, problem)
    return change(ask, run, { kind: 'saveExpression', expression: { name, formula } }, options)
  })
}

export function removeExpression(reference: string, name: string, options: Options) {
  return withMonitor(async (ask) => {
    const run = await currentRun(ask, reference)
    if (!(await expressionsOf(ask, run)).some((one) => one.name === name))
      throw new Error(`The project of ${run.name} has no expression "${name}".`)
    return change(ask, run, { kind: 'removeExpression', name }, options)
  })
}
