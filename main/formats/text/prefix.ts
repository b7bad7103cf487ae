// Takes off what launchers and loggers put before a line: rank, time, level and logger name.
import type { Split } from '@shared/model'
import { parseNumber } from '@shared/patterns'
import type { DateOrder } from '../../model/digest'
import { isDate } from '../../model/points'
import { splitOfWord } from '../../model/roles'
import { DATE, parseDay, timeOfMinute, type Day } from '../dates'

export interface PrefixedLine {
  body: string
  rank: number | null
  /** The rank was only a number and a colon, which may be a step instead. */
  isBareLabel: boolean
  /** Milliseconds. Without a year they count from New Year, and without a date from midnight. */
  time: number
  /** As printed. */
  date: string | null
  /** The time has a full date but no zone, and was read as if it were of ours. */
  isZoneless: boolean
  isWarning: boolean
  /** From a logger named like `[valid]`. */
  split: Split | null
}

const MAY_HAVE_PREFIX =
  /^\s{0,3}[[(\d<]|^[A-Z]{4,8}\b|^[IWEF]\d{4} |^[A-Z][a-z]{2,8},? (?:[A-Z][a-z]{2,8} )? ?\d\d?[ ,]|^(rank|gpu|worker) ?\d/i
const RANK =
  /^(?:\[(?:rank|default|gpu|worker|process|proc)[ :=_]{0,2}(\d{1,5})(?:\/\d+)?\]:?|(?:rank|gpu) ?(\d{1,5}) ?[:|-]|\s{0,3}(\d{1,4}):(?= \S)(?! \d))/i
const RAY_ACTOR = /^\([^()]{0,100}\bpid=\d+[^()]{0,60}\) ?/
const GLOG_DATE = String.raw`[IWEF]\d{4}`
const TAG_OR_LEVEL = String.raw`(?: ?(?:\[[A-Za-z][\w .|:-]{0,40}\] ?|[A-Z]{4,8}[ :|-]{1,3})?)`
const UP_TO_MINUTE = String.raw`${TAG_OR_LEVEL}(?:[[(] ?)?(?:(${DATE}|${GLOG_DATE})(?:[ T_,|:-]{1,3}| at ))?(\d\d?):(\d\d)`
const SECONDS = String.raw`(?::(\d\d)(?:[.,:](\d{1,3})\d{0,6})?)?`
const ZONE = String.raw`Z|[+-]\d\d:?\d\d| [+-]\d{4}\b| UTC\b| GMT\b`
/** As `ctime` and `date` print it, perhaps after the name of a zone. */
const LATE_YEAR = String.raw`(?: [A-Z]{3,4})? 20\d\d(?=[ :\]]|$)`
const TIMESTAMP = new RegExp(
  String.raw`^(${UP_TO_MINUTE})${SECONDS}((?: ?[AaPp][Mm]\b)?(?:${ZONE})?(?:${LATE_YEAR})?)(?: ?[\])])?`,
)
const LEVELS = 'INFO|DEBUG|WARNING|WARN|ERROR|CRITICAL|FATAL|SUCCESS|NOTICE'
const LEVEL = new RegExp(
  String.raw`^([^=]{0,70}?)(?:\b(${LEVELS})\b(?:\|[\w.:=|]{1,80})?|\[([IWE])\])\s{0,5}\]?`,
)
const LEADING_LEVEL = new RegExp(String.raw`^\[?(${LEVELS})\b(?:\|[\w.:]+\]|\]|:[\w.]{1,80}:)?`)
const SOURCE =
  /^(?:\s{0,3}(?:[-|:]|>>))?\s{0,3}(?:\[[\w./-]{1,80}\.(?:py|cc|cpp):\d+(?::[\w<>]+)?\]|\d+ [\w./-]{1,120}:\d+\]|\([\w.]+\.py \d+\)|[\w./-]{1,80}\.py:\d+(?= )|(?:__main__|root|\w+(?:[.:][\w<>]+){1,8}) [-|](?= ))/
const SEPARATOR = /^\s{0,3}(?:[-|:](?= )|>>|:)? ?/

/** By the number of a second's decimals. */
const MS_OF_LAST_DIGIT = [1000, 100, 10, 1]

const NEW_YEAR: Day = { year: null, month: 0, day: 1 }

/** The start of a stamp's minute. `suffix` is what follows the seconds. */
function minuteOf(stamp: RegExpExecArray, suffix: string, order: DateOrder): number {
  const [, , printed, hour, minute] = stamp
  const lateYear = / 20\d\d$/.exec(suffix)?.[0] ?? ''
  const date = printed?.replace(/^[IWEF](\d\d)(\d\d)$/, '$1/$2')
  const isWorded = /^\D+\d\d?$/.test(date ?? '')
  const day = date
    ? parseDay(isWorded ? date + lateYear : date, date === printed ? order : 'monthFirst')
    : NEW_YEAR
  const half = /^ ?([ap])m/i.exec(suffix)?.[1]
  const zone = new RegExp(ZONE).exec(suffix)?.[0]
  return day ? timeOfMinute(day, { hour: Number(hour), minute: Number(minute), half, zone }) : NaN
}

/** Remembered only for speed: most lines are of the same minute as the one before. */
let lastMinute = { text: '', suffix: '', order: '', time: NaN, hasZone: false, isWarning: false }

function take(line: PrefixedLine, pattern: RegExp): RegExpExecArray | null {
  const found = pattern.exec(line.body)
  if (found) line.body = line.body.slice(found[0].length)
  return found
}

function takeRanks(line: PrefixedLine): void {
  for (let count = 0; count < 3; count++) {
    const found = take(line, RANK)
    if (!found) return
    line.rank = Number(found[1] ?? found[2] ?? found[3])
    line.isBareLabel = found[3] !== undefined
    take(line, /^ /)
  }
}

/** Returns whether the line had one. */
function takeStamp(line: PrefixedLine, order: DateOrder): boolean {
  const stamp = TIMESTAMP.exec(line.body)
  if (!stamp) return false
  const { 1: text = '', 2: date, 5: seconds, 6: fraction, 7: suffix = '' } = stamp
  // Without a date, `1:30` may be a ratio or a duration.
  if (!date && (!seconds || (stamp[3]!.length < 2 && suffix === ''))) return false
  line.body = line.body.slice(stamp[0].length)
  if (text !== lastMinute.text || suffix !== lastMinute.suffix || order !== lastMinute.order) {
    const time = minuteOf(stamp, suffix, order)
    const hasZone = new RegExp(ZONE).test(suffix)
    lastMinute = { text, suffix, order, time, hasZone, isWarning: /^W\d/.test(date ?? '') }
  }
  const milliseconds = fraction ? parseNumber(fraction) * MS_OF_LAST_DIGIT[fraction.length]! : 0
  line.time = lastMinute.time + (seconds ? parseNumber(seconds) * 1000 : 0) + milliseconds
  line.date = date ?? null
  line.isZoneless = !lastMinute.hasZone && isDate(line.time)
  line.isWarning = lastMinute.isWarning
  return true
}

export function takePrefix(text: string, order: DateOrder = 'monthFirst'): PrefixedLine {
  const line: PrefixedLine = {
    body: text,
    rank: null,
    isBareLabel: false,
    time: NaN,
    date: null,
    isZoneless: false,
    isWarning: false,
    split: null,
  }
  if (!MAY_HAVE_PREFIX.test(text)) return line

  if (text[0] === '(') take(line, RAY_ACTOR)
  takeRanks(line)
  let level = take(line, LEADING_LEVEL)?.[1]
  if (level) take(line, /^ {1,8}[-|:] (?=\d)/)
  const hasStamp = takeStamp(line, order)
  const afterStamp = hasStamp && !level ? take(line, LEVEL) : null
  if (afterStamp) {
    level = afterStamp[2] ?? afterStamp[3]
    const logger = afterStamp[1]!.includes('[') && /\[(\w+)\]/.exec(afterStamp[1]!)?.[1]
    const split = logger ? splitOfWord(logger) : null
    line.split = split === 'train' ? null : split
  }
  if (hasStamp || level) {
    take(line, SOURCE)
    take(line, SEPARATOR)
    takeRanks(line)
  }
  line.isWarning ||= level?.[0] === 'W'
  return line
}
