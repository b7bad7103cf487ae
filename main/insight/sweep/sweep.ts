// Answers "which setting matters?" for a set of runs.
import type { Directions } from '@shared/comparison'
import { formatCount, formatSetting, formatValue, plural, ROLE_WORDS } from '@shared/display'
import { ROLES } from '@shared/model'
import { splitColumn, type Column } from '@shared/run-table'
import type { SettingEffect, Sweep } from '@shared/sweep'
import { roleOf, splitOf } from '../../model/roles'
import { directionOf } from '../series/direction'
import { cellReader, type ListedRun } from '../table/run-cells'
import { tableOf } from '../table/run-table'
import { effectsOf, runsNeededFor, type Effects } from './effects'
import { factorsOf, namesIn, type Factor } from './factors'
import { trialsOf, type Trial } from './trials'

const PREFERRED: Column[] = [
  'best:reward',
  'best:eval_loss',
  'best:accuracy',
  'result:objective',
  'last:train_loss',
]
const MAX_FACTORS = 20
const MAX_TERMS = 150

const list = (words: string[]) => new Intl.ListFormat('en').format(words)
const nameOf = ({ settings }: Pick<Factor, 'settings'>) => settings.slice(0, 3).join(' with ')

function mostTelling(runs: ListedRun[], directions: Directions): Column | null {
  const { metrics, results } = tableOf(runs, { columns: [] }, directions)
  const others = [
    ...metrics.map((key): Column => `best:${key}`),
    ...results.map((name): Column => `result:${name}`),
  ]
  const isCommon = (column: Column) => {
    const read = cellReader(column, directions)
    return runs.filter((run) => read(run) !== null).length >= runs.length / 2
  }
  return [...PREFERRED, ...others].find(isCommon) ?? null
}

function labelOf(column: Column): string {
  const [kind, name] = splitColumn(column)
  const role = ROLES.find((one) => one === name)
  const label = role ? ROLE_WORDS[role].toLowerCase() : name
  return kind === 'result' ? label : `the ${kind} ${label}`
}

/** A value beyond the best was tried after all, if a run diverged there. */
function isTriedBeyond({ settings: [id], edge, best }: SettingEffect, diverged: Trial[]): boolean {
  return diverged.some(({ run }) => {
    const value = run.profile.settings[id!]
    return (
      typeof value === 'number' &&
      (edge === 'highest' ? value > Number(best) : value < Number(best))
    )
  })
}

function describeEffect(
  { effect, best }: SettingEffect,
  { deviation, isOfSeeds }: Effects['noise'],
) {
  const noise = isOfSeeds ? 'the noise between seeds' : 'the unexplained noise'
  const ratio = deviation > 0 ? `, ${formatValue(effect / deviation, 2)} times ${noise}` : ''
  return `by ${formatValue(effect, 3)}${ratio}${best === null ? '' : `, and is best at ${formatSetting(best)}`}`
}

function answerOf({ effects, noise, hasInteraction }: Effects, label: string): string {
  const having = (standing: SettingEffect['standing']) =>
    effects.filter((one) => one.standing === standing)
  const [[first, ...others], tangled, unclear] = [
    having('matters'),
    having('confounded'),
    having('unclear'),
  ]
  const idle = having('withinNoise').map(nameOf)
  if (!first && tangled.length > 0)
    return `At least one of ${list(tangled.map(nameOf))} moves ${label}, but these runs cannot tell which.`
  if (!first && unclear[0])
    return hasInteraction
      ? `No setting moves ${label} by itself, but they do together.`
      : `Too few runs to tell: ${nameOf(unclear[0])} seems to move ${label} by ${formatValue(unclear[0].effect, 3)}, which may be noise.`
  if (!first)
    return `No setting ${hasInteraction ? `moves ${label} by itself` : `is shown to move ${label} by more than the noise`}.`
  return [
    `${nameOf(first)} matters${others.length > 0 ? ' most' : ''}: it moves ${label} ${describeEffect(first, noise)}.`,
    others.length > 0 &&
      `${list(others.map(nameOf))} ${others.length > 1 ? 'matter' : 'matters'} too.`,
    unclear.length > 0 && `These runs cannot tell about ${list(unclear.slice(0, 3).map(nameOf))}.`,
    idle.length > 0 &&
      `${idle.length > 3 ? `${formatCount(idle.length)} others` : list(idle)} ${idle.length > 1 ? 'are' : 'is'} within the noise.`,
  ]
    .filter(Boolean)
    .join(' ')
}

function cautionsOf({ effects, confounded, noise, hasFewRuns, hasInteraction }: Effects) {
  const together = effects
    .filter(({ settings }) => settings.length > 1)
    .map(({ settings }) => settings)
  return [
    ...effects.map(
      (one) =>
        one.edge &&
        `The best ${one.settings[0]} is the ${one.edge} that was tried, so a better one may lie beyond it.`,
    ),
    ...[...together, ...confounded.map((pair) => pair.map(nameOf))]
      .slice(0, 3)
      .map(
        (names) =>
          `${list(names.slice(0, 4))} are confounded: they change together, so an effect may be any one's.`,
      ),
    hasInteraction &&
      'Recipes differ by more than single settings explain, so settings interact. A heat map of two may show how.',
    hasFewRuns && 'There are few runs for these settings, so only a large effect can show.',
    !noise.isOfSeeds &&
      'Too few runs differ only in their seed, so the noise is what the settings leave unexplained.',
  ]
}

export function sweepOf(
  runs: ListedRun[],
  wanted: Column | undefined,
  directions: Directions,
): Sweep {
  const column = wanted ?? mostTelling(runs, directions)
  const nothing = { column, cautions: [], settings: [], effects: [], noise: null, runs: [] }
  if (!column) return { ...nothing, direction: 'neither', answer: 'These runs share no metric.' }

  const [, name] = splitColumn(column)
  const direction = directionOf(
    name,
    ROLES.find((role) => role === name) ?? roleOf(name, splitOf(name)),
    directions,
  )
  const { trials, diverged, cautions } = trialsOf(runs, column, directions, direction)
  const recipes = trials.map(({ run }) => run.profile.settings)
  const factors = factorsOf(recipes)
  const [unshared] = namesIn(recipes)
  const needed = runsNeededFor(factors)
  const isTooWide = factors.length > MAX_FACTORS || needed > MAX_TERMS
  const found =
    factors.length > 0 &&
    !isTooWide &&
    effectsOf(
      factors,
      trials.map(({ result }) => result),
      direction,
    )

  for (const effect of found ? found.effects : [])
    if (isTriedBeyond(effect, diverged)) effect.edge = null

  let answer = `Too few runs to tell: ${plural(factors.length, 'varying setting')} would take at least ${formatCount(needed)}, and ${formatCount(trials.length)} can be used.`
  if (found) answer = answerOf(found, labelOf(column))
  else if (factors.length === 0 && unshared)
    answer = `Each run has its own ${unshared}, so no two tell its effect from the noise. Compare them instead.`
  else if (factors.length === 0)
    answer = 'No setting varies among these runs, apart from seeds and paths.'
  else if (factors.length > MAX_FACTORS)
    answer = `These runs differ in ${formatCount(factors.length)} settings, and a sweep can have at most ${MAX_FACTORS}. Narrow the filter.`
  else if (isTooWide)
    answer = `These runs' settings have too many values: they take ${formatCount(needed)} terms to fit, and a sweep can have at most ${MAX_TERMS}. Narrow the filter.`
  return {
    ...nothing,
    answer,
    cautions: [...cautions, ...(found ? cautionsOf(found) : [])].filter(
      (one) => typeof one === 'string',
    ),
    direction,
    settings: (found ? found.effects : factors).map(({ settings }) => settings[0]!),
    ...(found && { effects: found.effects, noise: found.noise }),
    runs: trials.map(({ run }) => run.summary.id),
  }
}
