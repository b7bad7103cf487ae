// Finds the metrics that are one measure of many things: layers, ranks, classes or reward terms.
import { byName } from './by-name'
import { formatValue } from './display'
import type { SeriesSummary } from './model'
import { median } from './statistics'

export interface Family<Member> {
  /** The members' key, with `*` where they differ. */
  pattern: string
  /** In the natural order of their names. */
  members: Member[]
}

/** Fewer are better seen apart. */
export const LEAST_MEMBERS = 4
/** The numbers of `f1`, `fp16`, `p95`, `top5`, `acc5`, `mAP50` and `recall@10` name a measure. */
const NUMBER = /(?<!(?:^|[^a-z])(?:f|p|fp|bf|int|top_?|acc|m?ap|at_?)|[@\d]|\d-)\d+/gi
const MEASURE =
  /(^|[^a-z])(norms?|loss(es)?|rew|rewards?|returns?|acc|accuracy|m?ap|m?iou|dice|f1|auc|precision|recall|entropy|rms|lr|grad(ient)?s?|scores?|error|ppl)([^a-z]|$)/i
const SPLIT = /^(train(ing)?|val(id(ation)?)?|eval|test|dev)$/i
/** These stand for all members, or are other statistics of one thing. */
const WHOLE =
  /^(total|all|overall|global|mean|avg|average|sum|min|max|std|median|epoch|step|batch)$/i
/** These are measures of their own, wherever they are filed. */
const NO_MEMBER = /^(accuracies|lr|learning_rate|grad_norm|(top_?|at_?)?\d+)$/i
/** A measure, and then its member: `val/acc_` and `cat`. */
const AFTER_MEASURE = new RegExp(
  `^(.*?${MEASURE.source.replace('([^a-z]|$)', '[-_. ]')})(?<member>[^/]+)$`,
  'i',
)
const ODD = { deviations: 5, leastFactor: 2, mostNamed: 3 }

/** `acc/cat` and `cat/acc` fit `acc/*` and `*` + `/acc`. `train/acc` and `train/loss` are no family. */
function patternsByName(key: string): string[] {
  const names = key.split('/')
  const isMember = (name: string) =>
    !NO_MEMBER.test(name) &&
    !name
      .split(/[-_. ]/)
      .some((word, _, all) => SPLIT.test(word) || (all.length === 1 && WHOLE.test(word)))
  const member = AFTER_MEASURE.exec(key)?.groups!.member
  const inName =
    member && isMember(member) && !MEASURE.test(member) ? [`${key.slice(0, -member.length)}*`] : []
  const betweenSlashes = names.flatMap((name, at) => {
    const others = names.filter((_, index) => index !== at)
    return isMember(name) && others.some((other) => MEASURE.test(other))
      ? names.with(at, '*').join('/')
      : []
  })
  return [...betweenSlashes, ...inName]
}

function patternsByNumber(key: string): string[] {
  const pattern = key.replace(NUMBER, '*')
  return pattern === key ? [] : [pattern]
}

/** Numbers decide first, so that `q` and `k` of all layers are two families. The largest is taken first. */
export function familiesOf<Member extends { key: string }>(
  all: Member[],
  least = LEAST_MEMBERS,
): Family<Member>[] {
  const taken = new Set<Member>()
  return [patternsByNumber, patternsByName].flatMap((patternsOf) => {
    const candidates = new Map<string, Member[]>()
    for (const one of all)
      for (const pattern of taken.has(one) ? [] : patternsOf(one.key)) {
        if (!candidates.has(pattern)) candidates.set(pattern, [])
        candidates.get(pattern)!.push(one)
      }
    return [...candidates]
      .sort(([, a], [, b]) => b.length - a.length)
      .flatMap(([pattern, own]) => {
        const members = own.filter((one) => !taken.has(one))
        if (members.length < least) return []
        for (const one of members) taken.add(one)
        return { pattern, members: members.sort((a, b) => byName(a.key, b.key)) }
      })
  })
}

/** Whether the leader of a role is only one of a family, so that it cannot speak for the run. */
export function isOneOfMany(leader: SeriesSummary, series: SeriesSummary[]): boolean {
  const peers = series.filter(({ role, hidden }) => role === leader.role && !hidden)
  return familiesOf(peers).some(({ members }) => members.some(({ key }) => key === leader.key))
}

/** What is left of each key without the words that all of them share at either end. */
export function memberNames(keys: string[]): string[] {
  const words = keys.map((key) => key.split(/(?<=[-/._ (])|(?=[-/._ )])/))
  const [first = []] = words
  const shortest = Math.min(...words.map(({ length }) => length))
  const isShared = (at: number) => words.every((own) => own.at(at) === first.at(at))
  let [head, tail] = [0, 0]
  while (head < shortest - 1 && isShared(head)) head++
  while (head + tail < shortest - 1 && isShared(-1 - tail)) tail++
  // A bare number keeps the word before it: `layers.12`.
  if (head >= 2 && /^\d+$/.test(first[head]!)) head -= 2
  return words.map((own) => own.slice(head, own.length - tail).join(''))
}

/** Each value's distance from the usual one, in robust deviations. Positive values count by their ratio. */
function oddnessOf(values: number[]): number[] {
  const finite = values.filter(Number.isFinite)
  const isRatio = finite.every((value) => value >= 0) && median(finite) > 0
  const placed = values.map((value) => (isRatio ? Math.log(value) : value))
  const known = placed.filter(Number.isFinite)
  const centre = median(known)
  const spread = 1.4826 * median(known.map((value) => Math.abs(value - centre)))
  const least = isRatio ? Math.log(ODD.leastFactor) : Math.abs(centre)
  return placed.map(
    (value) => Math.abs(value - centre) / Math.max(ODD.deviations * spread, least) || 0,
  )
}

/** The members that are NaN, or far from the others in their last value or their highest. */
export function describeOutliers(members: SeriesSummary[]): string | null {
  const names = memberNames(members.map(({ key }) => key))
  const atEnd = oddnessOf(members.map(({ last }) => Number(last)))
  const ofPeak = oddnessOf(members.map(({ max }) => max ?? NaN))
  // Where members differ much in size, a spike shows against the member's own end.
  const rises = members.map(({ max, last }) => Number(max) / Math.abs(Number(last)))
  const usualRise = median(rises.filter(Number.isFinite))
  const atPeak = oddnessOf(rises).map((size, at) =>
    Math.max(ofPeak[at]!, rises[at]! > usualRise && rises[at]! < Infinity ? size : 0),
  )
  const odd = members
    .flatMap(({ last, max }, at) => {
      const name = names[at]!
      if (typeof last !== 'number')
        return { size: Number.MAX_VALUE, text: `${name} is ${formatValue(last)}` }
      if (atEnd[at]! > 1)
        return { size: atEnd[at]!, text: `${name} ends at ${formatValue(last, 3)}` }
      return atPeak[at]! > 1
        ? { size: atPeak[at]!, text: `${name} peaks at ${formatValue(max, 3)}` }
        : []
    })
    .sort((a, b) => b.size - a.size || 0)
  if (odd.length === 0) return null
  const more = odd.length > ODD.mostNamed ? `, and ${odd.length - ODD.mostNamed} more` : ''
  return (
    odd
      .slice(0, ODD.mostNamed)
      .map(({ text }) => text)
      .join(', ') + more
  )
}
