// Follows a Python traceback to the line that closes it, which is the exception whatever its name.
import { redactAndCut } from '../../model/secrets/redaction'

export interface Traceback {
  /** Its last few. */
  lines: string[]
  offset: number
  isHarmless: boolean
  /** Its first frame is the script itself, as when nothing caught the exception. */
  startsAtTop: boolean | null
  /** Lines of other processes that have landed in it. */
  strayLines: number
}

export const MAX_CAUSE = 400
const EVIDENCE_LINES = 12
const MAX_STRAY_LINES = 20
/** Python reports what goes wrong while it cleans up, and goes on. */
const CLEANUP_FRAME = /, in (?:_run_finalizers|__del__|_exit_function)$/
const TOP_FRAME = /, in (?:<module>|_run_module_as_main)$/
/** A class's name, perhaps with its module and a message. A name before a number is a metric. */
const EXCEPTION_LINE = /^\p{L}[\p{L}\d_.<>]*(?:\(\w+\))?(?::?\s*$|:\s(?![-\d.]+(?:$|[,|])))/u
const NAMES_AN_ERROR = /^[\w.]*(?:Error|Exception\w*):/

export const shortened = (line: string): string => redactAndCut(line.trimEnd(), MAX_CAUSE)

export const opensTraceback = (line: string): boolean =>
  line.includes('Traceback (most recent call last)')

export const newTraceback = (line: string, offset: number, isHarmless: boolean): Traceback => ({
  lines: [shortened(line)],
  offset,
  isHarmless,
  startsAtTop: null,
  strayLines: 0,
})

/** `lost` means that so many other lines have come that its end was cut off or garbled. */
export function follow(
  traceback: Traceback,
  line: string,
): 'frame' | 'exception' | 'stray' | 'lost' {
  // torchrun's summary indents a rank's whole traceback, the exception too.
  const isFrame = /^[\s│╰╭]/.test(line) && !NAMES_AN_ERROR.test(line.replace(/^ {1,2}/, ''))
  if (isFrame && traceback.strayLines < MAX_STRAY_LINES) {
    if (traceback.lines.push(shortened(line)) > EVIDENCE_LINES) traceback.lines.shift()
    traceback.isHarmless ||= CLEANUP_FRAME.test(line)
    if (/^\s+File /.test(line)) traceback.startsAtTop ??= TOP_FRAME.test(line)
    return 'frame'
  }
  const head = line.trimStart().slice(0, 300)
  if (
    NAMES_AN_ERROR.test(head) ||
    (EXCEPTION_LINE.test(head) && !/^(?:wandb|INFO|WARNING):/.test(head))
  )
    return 'exception'
  return ++traceback.strayLines > MAX_STRAY_LINES ? 'lost' : 'stray'
}
