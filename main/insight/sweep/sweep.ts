// Answers "which setting matters?" for a set of runs.
import type { Direction, Directions } from '@shared/comparison'
import { formatCount, formatSetting, formatValue, plural, ROLE_WORDS } from '@shared/display'
import { isLive, ROLES, type Setting } from '@shared/model'
import { splitColumn, type Column } from '@shared/run-table'
import { median, quantile } from '@shared/statistics'
import type { SettingEffect, Sweep } from '@shared/sweep'
import { roleOf, splitOf } from '../../model/roles'
import { directionOf } from '../series/direction'
import { cellReader, testStandsInFor, type ListedRun } from '../table/run-cells'
import { tableOf } from '../table/run-table'
import { effectsOf, runsNeededFor, type Effects } from './effects'
import { factorsOf, type Factor } from './factors'

const PREFERRED: Column[] = [
  'best:reward',
  'best:eval_loss',
  'best:accuracy',
  'result:objective',
  'last:train_loss',
]
const MAX_FACTORS = 20
const MAX_TERMS = 150
const LEAST_RUNS = 4
const LITTLE_FREEDOM = 5
/** A run has diverged if it is this many times the median, and this many quartile ranges from it. */
const DIVERGED = { times: 5, ranges: 10 }

interface Trial {
  run: ListedRun
  /** NaN if it is not finite. */
  result: number
}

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

function hasDiverged(results: number[], direction: Direction): (trial: Trial) => boolean {
  const finite = results.filter(Number.isFinite)
  const [usual, range] = [median(finite), quantile(finite, 0.75) - quantile(finite, 0.25)]
  const limit = Math.max(DIVERGED.times * Math.abs(usual), usual + DIVERGED.ranges * range)
  return ({ result }) =>
    Number.isNaN(result) || (direction === 'lower' && usual > 0 && result > limit)
}

/** A value that all the diverged runs have, and few of the others. */
function aboutDiverged(diverged: Trial[], others: Trial[], factors: Factor[]): string {
  const valueIn = ({ run }: Trial, id: string): Setting => run.profile.settings[id] ?? null
  const cause = factors.find(({ settings: [id] }) => {
    const isAlike = (trial: Trial) => valueIn(trial, id!) === valueIn(diverged[0]!, id!)
    return (
      diverged.length > 1 &&
      diverged.every(isAlike) &&
      others.filter(isAlike).length < diverged.length
    )
  })?.settings[0]
  const shared = cause ? `, all with ${cause} ${formatSetting(valueIn(diverged[0]!, cause))}` : ''
  return `Left out: ${plural(diverged.length, 'run')} that diverged${shared}.`
}

/** A run that stopped early has a worse number for that reason alone. */
function trialsOf(runs: ListedRun[], column: Column, directions: Directions, direction: Direction) {
  const read = cellReader(column, directions)
  const isTest = testStandsInFor(splitColumn(column)[1])
  const measured = runs
    .filter((run) => read(run) !== null)
    .map((run): Trial => ({ run, result: typeof read(run) === 'number' ? Number(read(run)) : NaN }))
  const comparable = measured.every(({ run }) => isTest(run))
    ? measured
    : measured.filter(({ run }) => !isTest(run))
  const isDiverged = hasDiverged(
    comparable.map(({ result }) => result),
    direction,
  )
  const diverged = comparable.filter(
    (trial) => isDiverged(trial) || trial.run.summary.ending === 'nan',
  )
  const sound = comparable.filter((trial) => !diverged.includes(trial))
  const whole = sound.filter(
    ({
      run: {
        summary: { state },
      },
    }) => !isLive(state) && state !== 'failed' && state !== 'cancelled',
  )
  const trials = whole.length >= LEAST_RUNS ? whole : sound
  const lacking = runs.length - comparable.length
  const cutShort = plural(sound.length - whole.length, 'run')
  const allFactors = () => factorsOf(comparable.map(({ run }) => run.profile.settings))
  const cautions = [
    diverged.length > 0 && aboutDiverged(diverged, sound, allFactors()),
    whole.length < sound.length &&
      (trials === whole
        ? `Left out: ${cutShort} that did not finish.`
        : `${cutShort} did not finish, and may be worse for that alone.`),
    lacking > 0 && `Left out: ${plural(lacking, 'run')} without this number.`,
  ]
  return { trials, cautions }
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
  const [[first, ...others], tangled] = [having('matters'), having('confounded')]
  const idle = having('withinNoise').map(nameOf)
  if (!first && tangled.length > 0)
    return `At least one of ${list(tangled.map(nameOf))} moves ${label}, but these runs cannot tell which.`
  if (!first)
    return hasInteraction
      ? `No setting moves ${label} by itself.`
      : `No setting is shown to move ${label} by more than the noise.`
  return [
    `${nameOf(first)} matters${others.length > 0 ? ' most' : ''}: it moves ${label} ${describeEffect(first, noise)}.`,
    others.length > 0 &&
      `${list(others.map(nameOf))} ${others.length > 1 ? 'matter' : 'matters'} too.`,
    idle.length > 0 &&
      `${idle.length > 3 ? `${formatCount(idle.length)} others` : list(idle)} ${idle.length > 1 ? 'are' : 'is'} within the noise.`,
  ]
    .filter(Boolean)
    .join(' ')
}

function cautionsOf({ effects, confounded, noise, freedom, hasInteraction }: Effects) {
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
    freedom < LITTLE_FREEDOM &&
      'There are few runs for these settings, so only a large effect can show.',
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
  const { trials, cautions } = trialsOf(runs, column, directions, direction)
  const factors = factorsOf(trials.map(({ run }) => run.profile.settings))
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

  let answer = `Too few runs to tell: ${plural(factors.length, 'varying setting')} would take at least ${formatCount(needed)}, and ${formatCount(trials.length)} can be used.`
  if (found) answer = answerOf(found, labelOf(column))
  else if (factors.length === 0)
    answer = 'No setting varies among these runs, apart from seeds and paths.'
  else if (isTooWide)
    answer = 'These runs differ in too many settings to be one sweep. Narrow the filter.'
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
