// Reads the settings and facts that a trainer prints before its first step.
import type { FactKey } from '@shared/model'
import { parseSetting } from '../../model/settings/values'
import type { Recorder } from '../placement/recorder'
import { printedFields, type Dict } from '../structured/dict'
import { parseQuantity } from '../structured/fields'
import { assignmentsIn } from './assignments'

const SETTING_LINE =
  /^[\s>*-]{0,40}["']?([A-Za-z][\w./() ,&-]{0,70}?)["']?\s{0,60}(?:[:=]|\.{3,80})\s{0,60}('[^']{0,300}'|"[^"]{0,300}"|[[(].*[\])]|[^\s'"{([]{1,300}?),?\}{0,5}\s*$/
const NOT_A_SETTING =
  /^(?:\w*warning|\w*error|note|info|debug|file|line|wandb|https?|traceback)\b|\bpid\b/i
/** A layer of a printed model, a line of source code, or a frame of a stack. */
const CODE = /^\s*(?:\(\w+\): |\d+, |self\.|return |raise |at \S.*:\d+\)?$)/
const MAX_WORDS = 10

const NAMES_CONFIG =
  /(?:Namespace|Config|Arguments|Args)\(|\b(?:args|arguments|config|configuration|options|hyper-?parameters|hparams)\s?[:=]/i
const SWITCH = /=(?:True|False|None)\b/g
/** A line of metrics may carry a few flags, but not this many. */
const SWITCHES_OF_CONFIG = 6

export const isConfigDump = (line: string): boolean =>
  NAMES_CONFIG.test(line.slice(0, 200)) || (line.match(SWITCH)?.length ?? 0) >= SWITCHES_OF_CONFIG

const AMOUNT = String.raw`([\d,]{1,20}(?:\.\d+)?) ?([KMB]\b|million|billion)?`
const FACT_RULES: { key: FactKey; pattern: RegExp }[] = [
  {
    key: 'params',
    pattern: new RegExp(
      String.raw`(?:all params|total (?:model )?param(?:eter)?s|^number of param(?:eter)?s|num_parameters|model param(?:eter)?s|param count)["']?\s{0,40}[:=|]\s{0,5}${AMOUNT}`,
      'i',
    ),
  },
  {
    key: 'params',
    pattern: new RegExp(String.raw`(?<![\d,.])${AMOUNT}\s{1,10}total param(?:eter)?s`, 'i'),
  },
  {
    key: 'tokens_per_step',
    pattern: new RegExp(
      String.raw`tokens per (?:iteration|step)(?: will be)?\s?[:=]\s?${AMOUNT}`,
      'i',
    ),
  },
]
/** As the driver prints it. */
const GPU_NAME =
  /\b(?:NVIDIA|Tesla|AMD Instinct) (?:GeForce )?(?:RTX [A-Z]?\d{4}|[A-Z]{1,2}\d{1,3}[A-Z]?)\b(?:[ -](?:SXM\d?|PCI[Ee]|NVL|HBM\de?|\d+GB|Ti|SUPER|Laptop GPU|Ada Generation)\b){0,3}/
/** As Lightning and Gloo put it. */
const ON_CPU = /^GPU available: .{1,20}, used: False|^\[Gloo\] Rank \d+ is connected/
const EXPONENTS: Record<string, number> = { k: 3, m: 6, b: 9 }

function readFacts(line: string, recorder: Recorder): void {
  for (const { key, pattern } of FACT_RULES) {
    const [, number, magnitude] = pattern.exec(line) ?? []
    const value = Number(
      `${number?.replaceAll(',', '')}e${EXPONENTS[magnitude?.[0]?.toLowerCase() ?? ''] ?? 0}`,
    )
    if (value > 0) recorder.fact(key, value)
  }
}

export function recordSetting(recorder: Recorder, name: string, text: string): void {
  const isGrouped = /^\d{1,3}(?:,\d{3})+$/.test(text)
  recorder.setting(name.trim(), isGrouped ? parseQuantity(text)!.value : parseSetting(text))
}

const NUMBER_IN_CALL = /^[\w.]+\(([-+\d.e]+)(?:, \w+=[^()]*)?\)$/

/** The dict may be one argument of a `Namespace(…)`, whose others are settings too. */
export function readSettingsDict(line: string, dict: Dict, recorder: Recorder): void {
  const lead = line.slice(0, dict.start)
  const isArgument = lead.includes('(') && /=[[(]{0,5}$/.test(lead)
  if (isArgument && readPreamble(line, recorder)) return
  for (const [name, text] of printedFields(line))
    recordSetting(recorder, name.replaceAll('/', '.'), NUMBER_IN_CALL.exec(text)?.[1] ?? text)
}

/** Returns whether the line held a setting. */
export function readPreamble(line: string, recorder: Recorder): boolean {
  if (/param|tokens per/i.test(line)) readFacts(line.trim().slice(0, 500), recorder)
  const gpu = GPU_NAME.exec(line.slice(0, 500))?.[0]
  if (gpu) recorder.fact('gpu', gpu)
  if (ON_CPU.test(line)) recorder.digest.hintsAtCpu = true
  if (CODE.test(line)) return false

  const assignments = assignmentsIn(line)
  const isDump = assignments.length > 0 && isConfigDump(line)
  if (isDump || assignments.length >= 2) {
    for (const [name, text] of assignments)
      if (isDump || !NOT_A_SETTING.test(name)) recordSetting(recorder, name, text)
    return true
  }
  const [, name, text] = (line.length <= 500 && SETTING_LINE.exec(line)) || []
  if (
    !name ||
    !text ||
    NOT_A_SETTING.test(name) ||
    name.split(' ').length > MAX_WORDS ||
    /, /.test(name.replace(/\(.*\)/, ''))
  )
    return false
  recordSetting(recorder, name, text)
  return true
}
