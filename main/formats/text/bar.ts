// Recognises one frame of a progress bar.
import { memoized } from '@shared/memoized'

export interface Bar {
  style: 'tqdm' | 'rich' | 'keras'
  description: string
  done: number
  total: number | null
  elapsedSeconds: number | null
  secondsLeft: number | null
  speed: string | null
  postfix: string
  /** Text that another writer glued to the end of the frame. */
  rest: string
}

const MAX_HEAD = 600
const SI_PREFIXES = ' kMGT'
const AMOUNT = String.raw`(\d{1,15}(?:\.\d{1,3})?)([kMGT]?)`
const TQDM_CLOCK =
  /\[(\d{1,4}(?::\d\d){1,2})(?:<([\d:?]{1,12}))?(?:, {1,3}([\d.?]{1,10} ?[^\s,\]=]{1,24}))?(?=[,\]])/
const TQDM_COUNT = new RegExp(
  String.raw`(?<![\d.])${AMOUNT}(?:\/(?:${AMOUNT}|\?)| ?[A-Za-z]{1,12}) $`,
)
const TQDM_GAUGE = /(?: {0,3}\d{1,3}%)?\|[^|]*\| $| {0,3}\d{1,3}% $/
const LOGGED_TQDM = new RegExp(
  String.raw`^Progress on(?: ([^:]{1,80}))?: ${AMOUNT}[a-z]*\/${AMOUNT}[a-z]* rate:(\S+) remaining:(\S+) elapsed:(\S+) postfix:(.*)`,
)
/** Lightning's, which a narrow terminal cuts after the dot, or that of `tqdm.rich` in brackets. */
const RICH_CLOCK = String.raw`(?: +(?:\[ )?(\d+:\d\d:\d\d) [•<](?: ([\d:-]{7,12}))?)?`
const RICH_SPEED = String.raw`(?:[ ,]+([\d.,?]{1,12} ?(?:[kKM]?it\/s|s\/it))(?: \])?)?`
const RICH_COUNT = String.raw`(?:\d{1,3}% +)?(\d{1,12})\/(\d{1,12}|--)${RICH_CLOCK}${RICH_SPEED}`
const RICH = new RegExp(`^([^━╸╺─]{0,400})[━╸╺─][━╸╺─ ]{2,300}${RICH_COUNT}`)
/** Without colours, Rich draws only what is done, so a bar that has just begun is all blanks. */
const BLANK_RICH = new RegExp(String.raw`^(.{0,400}?\S) {3,300}${RICH_COUNT}`)
/** Unless it has Rich's clock, only this width tells such a bar from padding. */
const WIDE_BLANK = ' '.repeat(40)
const MOST_DONE_WHILE_BLANK = 1 / 40
/** Rich leaves the cursor at the end of its frame, where a logger's line then lands. */
const GLUED_TO_RICH = /(?<=\.\d{1,9})(?:[A-Z][a-z]+ |[A-Z]{4}|\[)|`/
/** A frame without a postfix is padded to the width of the others. */
const AFTER_PADDING = /(?<=^ {20,400})(?:[A-Z][a-z]+ |\[)/
/** With `verbose=2` they close the line. */
const KERAS_TIMES = /(?: - \d{1,9}\w{1,2}\/(?:epoch|step|sample)){1,2}\s*$/
const GLUED_TO_KERAS = /(?<=\d)[A-Z][a-z]{2}/
const MMCV =
  /^\[[> ]{1,200}\] (\d{1,9})\/(\d{1,9}), ([\d.]{1,9} task\/s), elapsed: (\d{1,9})s, ETA: {0,9}(\d{1,9})s/
const KERAS =
  /^\s{0,20}(\d{1,9})\/(\d{1,9}|Unknown) (?:\[[=>.]{1,100}\] - |[^\s\d]{5,300} |━{1,4} |- )?(?:ETA: )?(\d+s|\d+(?::\d\d){1,2})(?: (?:- \S+\/epoch )?(?:- )?(\d+\w{1,2}\/(?:step|sample)))?(?= - |\s*$)/

const amount = (number: string, prefix = '') =>
  Number(number) * 1000 ** Math.max(0, SI_PREFIXES.indexOf(prefix))

/** Many frames show the same time. */
const secondsIn = memoized((duration) => {
  const parts = duration.replace(/s$/, '').split(':')
  const total = parts.reduce((sum, part) => sum * 60 + Number(part), 0)
  return Number.isNaN(total) ? null : total
})

const seconds = (duration: string | undefined) =>
  duration === undefined ? null : secondsIn(duration)

const tidy = (description: string) => description.trim().replace(/:$/, '').trim()

/** The index of the `]` that closes the frame, or -1 if a narrow terminal cut it off. */
function closingBracket(line: string, from: number): number {
  for (let at = from, depth = 0; at < line.length; at++) {
    if (line[at] === '[') depth++
    else if (line[at] === ']' && depth-- === 0) return at
  }
  return -1
}

function readTqdm(line: string): Bar | null {
  const clock = TQDM_CLOCK.exec(line)
  if (!clock || clock.index > MAX_HEAD) return null
  const count = TQDM_COUNT.exec(line.slice(0, clock.index))
  if (!count) return null
  const postfixStart = clock.index + clock[0].length
  const end = closingBracket(line, postfixStart)
  return {
    style: 'tqdm',
    description: tidy(line.slice(0, count.index).replace(TQDM_GAUGE, '')),
    done: amount(count[1]!, count[2]),
    total: count[3] ? amount(count[3], count[4]) : null,
    elapsedSeconds: seconds(clock[1]),
    secondsLeft: seconds(clock[2]),
    speed: clock[3] && !clock[3].startsWith('?') ? clock[3] : null,
    postfix: line
      .slice(postfixStart + 1, end < 0 ? Math.max(postfixStart, line.lastIndexOf(',')) : end)
      .trim(),
    rest: end < 0 ? '' : line.slice(end + 1).trimStart(),
  }
}

function readLoggedTqdm(line: string): Bar | null {
  const found = LOGGED_TQDM.exec(line)
  if (!found) return null
  const [, description = '', done, donePrefix, total, totalPrefix, speed, left, elapsed, postfix] =
    found
  return {
    style: 'tqdm',
    description,
    done: amount(done!, donePrefix),
    total: amount(total!, totalPrefix),
    elapsedSeconds: seconds(elapsed),
    secondsLeft: seconds(left),
    speed: speed!,
    postfix: postfix!.startsWith('-') ? '' : postfix!,
    rest: '',
  }
}

/** Parts the end of a Rich frame from what another writer glued to it. */
export function splitRichPostfix(
  text: string,
  followsFrame = false,
): Pick<Bar, 'postfix' | 'rest'> {
  const end =
    ((followsFrame && AFTER_PADDING.exec(text)) || GLUED_TO_RICH.exec(text))?.index ?? text.length
  return { postfix: text.slice(0, end).trim(), rest: text.slice(end) }
}

function matchBlankRich(line: string): RegExpExecArray | null {
  const found = BLANK_RICH.exec(line)
  if (!found) return null
  const [frame, , done, total, elapsed] = found
  const hasJustBegun = Number(done) <= Number(total) * MOST_DONE_WHILE_BLANK
  return elapsed || (frame.includes(WIDE_BLANK) && hasJustBegun) ? found : null
}

function readRich(line: string): Bar | null {
  const found = RICH.exec(line) ?? matchBlankRich(line)
  if (!found) return null
  const [frame, description, done, total, elapsed, left, speed] = found
  // A package installer's bar has no name, and counts bytes.
  const countsBytes = /^ [kKMG]i?B\b/.test(line.slice(frame.length))
  return {
    style: 'rich',
    description: countsBytes ? 'Downloading' : tidy(description!.replace(/\d{1,3}%\s*$/, '')),
    done: Number(done),
    total: Number(total) || null,
    elapsedSeconds: seconds(elapsed),
    secondsLeft: seconds(left),
    speed: speed && !speed.startsWith('?') ? speed : null,
    ...splitRichPostfix(line.slice(frame.length), true),
  }
}

function readMmcv(line: string): Bar | null {
  const [, done, total, speed, elapsed, left] = MMCV.exec(line) ?? []
  if (!done) return null
  return {
    style: 'tqdm',
    description: 'Processing',
    done: Number(done),
    total: Number(total),
    elapsedSeconds: Number(elapsed),
    secondsLeft: Number(left),
    speed: speed!,
    postfix: '',
    rest: '',
  }
}

function readKeras(line: string): Bar | null {
  const found = KERAS.exec(line)
  if (!found) return null
  const [frame, done, total, duration, speed] = found
  const isFinished = done === total
  const after = line.slice(frame.length)
  const end = GLUED_TO_KERAS.exec(after)?.index ?? after.length
  return {
    style: 'keras',
    description: '',
    done: Number(done),
    total: Number(total) || null,
    elapsedSeconds: isFinished ? seconds(duration) : null,
    secondsLeft: isFinished ? 0 : seconds(duration),
    speed: speed ?? null,
    postfix: after.slice(0, end).replace(KERAS_TIMES, '').trim(),
    rest: after.slice(end),
  }
}

const MAY_BE_BAR = /\[\d+:\d\d|[━╸╺─•]| {40}\d|^\s*\d+\/\w+ |^Progress on|^\[[> ]/

export function readBar(line: string): Bar | null {
  if (!MAY_BE_BAR.test(line.length > 2 * MAX_HEAD ? line.slice(0, 2 * MAX_HEAD) : line)) return null
  return (
    readKeras(line) ?? readTqdm(line) ?? readRich(line) ?? readLoggedTqdm(line) ?? readMmcv(line)
  )
}
