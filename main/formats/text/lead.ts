// Finds the name in the text that leads up to a number.
import { splitOfWord, wordsOf } from '../../model/roles'
import { aboutName, type Meaning } from '../placement/field-names'

export interface Lead {
  /** Whatever came before the name. */
  context: string
  name: string
  /** The name with the word that links it to the number, as in `loss of`. */
  phrase: string
  /** It has a `:` or `=`, not just a space. */
  isExplicit: boolean
  opensBracket: boolean
  /** As in `output #1`. */
  isOrdinal: boolean
}

const MAX_LEAD = 120
const WRAPPER = /(?:tensor|array|np\.float\d+|Decimal)\(\[?$/i
const TAG = /\[(\p{L}[\p{L}\d_/ ]{0,40})\]$/u
const LINKING_WORD = /(?:^|\s)(?:is|was|of)$/
const POSITION_QUALIFIER =
  /\b(?:per|(?:number|num|no|out) of|total|max|num|warmup|accumulation|every|last|best|next|each|first|time|ms|s|fps)$/
const SUBJECT = /^(.+?)(?: \([^()]*\))? (?:of|on|at|after|for|in|over|during|@)(?: |$)/i

/** Splits the text before a number into the name and whatever came before the name. */
function lastField(lead: string): [context: string, name: string] {
  let depth = 0
  let closedAt = lead.length
  for (let at = lead.length - 1; at >= 0; at--) {
    const [character, previous] = [lead[at]!, lead[at - 1]]
    if (character === ')' && depth++ === 0) closedAt = at
    else if (character === '(' && depth > 0) depth--
    else if (depth === 0) {
      const isGap =
        character === ' ' &&
        previous !== undefined &&
        (' :.'.includes(previous) || lead.startsWith(' -', at - 2))
      if (isGap || '|,;\t([]{}<>*#=│'.includes(character))
        return [lead.slice(0, at + 1), lead.slice(at + 1)]
    }
  }
  return depth > 0 ? [lead.slice(0, closedAt + 1), lead.slice(closedAt + 1)] : ['', lead]
}

export function readLead(text: string): Lead {
  const lead = text.slice(-MAX_LEAD).replace(WRAPPER, '')
  const [ending = '', sign, bracket] =
    /\s{0,2}([-=]{1,2}>|[:=→])?\s{0,2}([[(#])?\s{0,2}$/.exec(lead) ?? []
  const [before, field] = lastField(lead.slice(0, lead.length - ending.length))
  // A remark in brackets belongs to the number before it.
  const remark = /^\s*\([^()]*\) (?=\p{L})/u.exec(field)?.[0] ?? ''
  const context = before + remark
  let name = field
    .slice(remark.length)
    .replace(/^[^\p{L}_]+|["'`\s]+$/gu, '')
    .replace(/^(?:the|and|with) /i, '')
  let isExplicit = sign !== undefined
  // `[score] 0.5` has its name in a tag.
  const tag = name === '' && !bracket && TAG.exec(before.trimEnd())?.[1]
  if (tag && aboutName(tag).isQuality) name = tag
  const phrase = name
  const isKnown = aboutName(name).isQuality || (aboutName(name).hasRole && /(?:is|was)$/.test(name))
  if (LINKING_WORD.test(name) && (isKnown || /^(?:is|was)$/.test(name))) {
    name = name.replace(LINKING_WORD, '')
    isExplicit = true
  }
  const opensBracket = bracket === '[' || bracket === '('
  return { context, name, phrase, isExplicit, opensBracket, isOrdinal: bracket === '#' }
}

/** `validation loss at iteration` names a position. `time per iteration` and `loss this epoch:` do not. */
export function positionMeaning({ name, isExplicit }: Lead): Meaning | null {
  if (name === '') return null
  const { meaning, isQuality } = aboutName(name)
  if (meaning !== 'metric') return meaning
  const words = wordsOf(name)
  const qualifier = words.slice(0, -1).join(' ')
  const isOwnWord = / [A-Za-z]+$/.test(name) && words.at(-1) !== 'it'
  const isSetting = isExplicit && /\bstart$/.test(qualifier)
  const isMetric = isExplicit && isQuality && !/\bat$/.test(qualifier)
  if (!isOwnWord || isSetting || isMetric || POSITION_QUALIFIER.test(qualifier)) return null
  if (qualifier.endsWith('global') && words.at(-1) === 'step') return 'globalStep'
  const last = aboutName(words.at(-1)!).meaning
  return last === 'step' || last === 'epoch' || last === 'batch' ? last : null
}

/** The metric that a sentence such as `Loss after epoch 3: 0.5` is about. */
export function subjectOf(name: string, mayBeUnknown = false): string | null {
  const subject = SUBJECT.exec(name)?.[1]
  if (!subject || wordsOf(subject).length > 4) return null
  return mayBeUnknown || aboutName(subject).isQuality ? subject : null
}

/** `train/val loss` and `val loss/acc` each name the two numbers of `0.5/0.7`. */
export function pairedNames(name: string): [string, string] | null {
  const [, before, first, second, after] = /^(.*?)(\p{L}+) ?\/ ?(\p{L}+)(.*)$/u.exec(name) ?? []
  if (!first || !second) return null
  const areSplits = [first, second].every((word) => splitOfWord(word.toLowerCase()))
  const areMetrics = [first, second].every((word) => aboutName(word).isQuality)
  return areSplits || areMetrics ? [before + first + after, before + second + after] : null
}
