// Takes off what launchers and loggers put before a line: rank, time, level and logger name.
import type { Split } from '@shared/model'
import { parseNumber } from '@shared/patterns'
import { isDate } from '../../model/points'
import { splitOfWord } from '../../model/roles'

export interface PrefixedLine {
  body: string
  rank: number | null
  /** The rank was only a number and a colon, which may be a step instead. */
  isBareLabel: boolean
  /** Milliseconds. Without a year they count from New Year, and without a date from midnight. */
  time: number
  /** The time has a full date but no zone, and was read as if it were of ours. */
  isZoneless: boolean
  isWarning: boolean
  /** From a logger named like `[valid]`. */
  split: Split | null
}

const MAY_HAVE_PREFIX =
  /^\s{0,3}[[(\d<]|^[A-Z]{4,8}\b|^[IWEF]\d{4} |^(?:\w{3} ){1,2}[ \d]\d \d\d:|^(rank|gpu|worker) ?\d/i
const RANK =
  /^(?:\[(?:rank|default|gpu|worker|process|proc)[ :=_]{0,2}(\d{1,5})(?:\/\d+)?\]:?|(?:rank|gpu) ?(\d{1,5}) ?[:|-]|\s{0,3}(\d{1,4}):(?= \S)(?! \d))/i
const RAY_ACTOR = /^\([^()]{0,100}\bpid=\d+[^()]{0,60}\) ?/
const DATE = String.raw`(?:(?<year>\d{4})[-/.](?<month>\d\d)[-/.](?<day>\d\d)|(?<usMonth>\d\d)[-/](?<usDay>\d\d)(?:[-/](?:(?<usYear>\d{4})|\d\d))?)[ T_,|-]{1,3}`
const MONTHS = 'Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec'
const WORDED_DATE = String.raw`(?:[A-Z][a-z]{2} )?(?<monthName>${MONTHS}) (?<wordedDay>[ \d]\d) `
const GLOG_DATE = String.raw`[IWEF](?<glogMonth>\d\d)(?<glogDay>\d\d) `
const UP_TO_MINUTE = String.raw`(?: ?(?:\[[A-Za-z][\w .|:-]{0,40}\] ?|[A-Z]{4,8}[ :|-]{1,3})?)\[?(?:${DATE}|${WORDED_DATE}|${GLOG_DATE})?(?<hour>\d\d):(?<minute>\d\d)`
const SECONDS = String.raw`:(\d\d)(?:[.,](\d{1,3})\d{0,6})?`
const ZONE = String.raw`Z|[+-]\d\d:?\d\d`
const TIMESTAMP = new RegExp(`^${UP_TO_MINUTE}${SECONDS}(?<zone>${ZONE})?`)
/** Without the named groups, which cost more than the matching. */
const QUICK_TIMESTAMP = new RegExp(
  String.raw`^(${UP_TO_MINUTE.replace(/\(\?<\w+>/g, '(?:')})${SECONDS}(${ZONE})?(?: ([AP])M| 20\d\d(?=[ :\]]))?\]?`,
)
const LEVELS = 'INFO|DEBUG|WARNING|WARN|ERROR|CRITICAL|FATAL|SUCCESS'
const LEVEL = new RegExp(
  String.raw`^([^=]{0,70}?)(?:\b(${LEVELS})\b(?:\|[\w.:=|]{1,80})?|\[([IWE])\])\s{0,5}\]?`,
)
const LEADING_LEVEL = new RegExp(String.raw`^\[?(${LEVELS})\b(?:\|[\w.:]+\]|\]|:[\w.]{1,80}:)?`)
const SOURCE =
  /^(?:\s{0,3}(?:[-|:]|>>))?\s{0,3}(?:\[[\w./-]{1,80}\.(?:py|cc|cpp):\d+(?::[\w<>]+)?\]|\d+ [\w./-]{1,120}:\d+\]|\([\w.]+\.py \d+\)|[\w./-]{1,80}\.py:\d+(?= )|(?:__main__|root|\w+(?:[.:][\w<>]+){1,8}) [-|](?= ))/
const SEPARATOR = /^\s{0,3}(?:[-|:](?= )|>>|:)? ?/

const DAY_MS = 86_400_000

/** The start of a stamp's minute. */
function minuteOf(parts: Record<string, string | undefined>, half: string | undefined): number {
  const { zone } = parts
  const year = parts.year ?? parts.usYear
  const month = parts.monthName
    ? MONTHS.split('|').indexOf(parts.monthName)
    : Number(parts.month ?? parts.usMonth ?? parts.glogMonth ?? 1) - 1
  const day = Number(parts.day ?? parts.usDay ?? parts.wordedDay ?? parts.glogDay ?? 1)
  const hour = half ? (Number(parts.hour) % 12) + (half === 'P' ? 12 : 0) : Number(parts.hour)
  const clock = [hour, Number(parts.minute)] as const
  if (!year) return Date.UTC(1970, month, day, ...clock) % (366 * DAY_MS)
  if (!zone) return new Date(Number(year), month, day, ...clock).getTime()
  const zoneMinutes =
    zone === 'Z' ? 0 : Number(zone.slice(0, 3)) * 60 + Number(zone[0] + zone.slice(-2))
  return Date.UTC(Number(year), month, day, ...clock) - zoneMinutes * 60_000
}

/** Remembered only for speed: most lines are of the same minute as the one before. */
let lastMinute = { text: '', suffix: undefined as string | undefined, time: NaN, isWarning: false }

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
function takeStamp(line: PrefixedLine): boolean {
  const stamp = take(line, QUICK_TIMESTAMP)
  if (!stamp) return false
  const [text, fraction, zone, half] = [stamp[1]!, stamp[3], stamp[4], stamp[5]]
  const suffix = zone ?? half
  if (text !== lastMinute.text || suffix !== lastMinute.suffix) {
    const parts = TIMESTAMP.exec(stamp.input)!.groups!
    const isWarning = !!parts.glogMonth && text.includes('W')
    lastMinute = { text, suffix, time: minuteOf(parts, half), isWarning }
  }
  const milliseconds = fraction ? parseNumber(fraction) * 10 ** (3 - fraction.length) : 0
  line.time = lastMinute.time + parseNumber(stamp[2]!) * 1000 + milliseconds
  line.isZoneless = !zone && isDate(line.time)
  line.isWarning = lastMinute.isWarning
  return true
}

export function takePrefix(text: string): PrefixedLine {
  const line: PrefixedLine = {
    body: text,
    rank: null,
    isBareLabel: false,
    time: NaN,
    isZoneless: false,
    isWarning: false,
    split: null,
  }
  if (!MAY_HAVE_PREFIX.test(text)) return line

  if (text[0] === '(') take(line, RAY_ACTOR)
  takeRanks(line)
  let level = take(line, LEADING_LEVEL)?.[1]
  const hasStamp = takeStamp(line)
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
