// Notes the paths that a log says it writes to, and the checkpoints among them.
import { checkpointIn, lastNameOf, stepInName } from '../../model/checkpoint-names'
import type { NamedCheckpoint } from '../../model/digest'
import { redactText } from '../../model/secrets/redaction'
import { MAX_CHECKPOINTS, MAX_PATH_LENGTH } from '../limits'
import type { Recorder } from '../placement/recorder'

const MAX_PATHS = 20
const MAX_LINE_LENGTH = 4000
/** Nearly no line passes this, so the rest may be slow. */
const MAY_NAME_PATH = /sav|writ|wrote|checkpoint|dir\b|folder|logg?(?:ing|ed|s)\b|output\b|保存/i
const SAVES = /\bsav(?:e|ed|es|ing)\b|\b(?:writing|written|wrote)\b|checkpoint(?:ing|ed)\b|保存/i
const LOGS_TO = /(?:dir(?:ectory)?|folder|logging|logged|logs|output)\b/i
const READS =
  /\b(?:load|restor|resum|delet|remov|download|fail|skip|cannot)|\bnot? sav|\bdata(?:set)?[_ ]|\bcache/i
const WORD = /'([^']+)'|"([^"]+)"|[^\s'"()[\]{}<>]+/g
const IS_PATH = /^(?!\w+:\/\/)(?=.*[a-z]).*(?:[\\/]|\.[a-z]\w{0,10}$)/i
/** `Saving checkpoint to out` */
const AFTER_PREPOSITION = /\b(?:to|at|in|into|as|under):?\s+$/i
const PATH_TO_THE_END =
  /\b(?:to|at|in|into|as):? (([^\s'",]{0,200}[\\/][^\s'",\\/]{1,80})(?: (?!(?:and|as|to|at|in|with|from) )[^\s'",:]{1,200}){1,4})$/
const SETTING_NAME = /^-{0,2}[a-z_.]*(?:dir|path|folder|file)=/i
const IS_MODEL = /checkpoint|ckpt|\bmodel\b|weights|snapshot/i
/** Lightning's `as top 3` is only among the best. */
const IS_BEST = /\bas top 1$|^(?!.*\bas top \d).*(?:\bbest(?:\b|_)|\bimproved from\b)/i
const PLAN = /\bwill\b|\bevery\b|save_|(?:dir(?:ectory)?|path|folder)["']?\s*[:=]/i
const MONITORED = /'([^']{1,80})' reached |([\w/]{1,80}) improved from /
const RAY_CHECKPOINT = /"checkpoint_dir_name": "([\w-]{1,80})"/

interface NamedPath {
  path: string
  /** The line without it, since a path's own words say nothing about what is done with it. */
  rest: string
}

/** Spaces part words, unless only all of the line's end makes a checkpoint's path, as under `My Drive`. */
function pathWithSpaces(line: string): NamedPath | null {
  const found = PATH_TO_THE_END.exec(line)
  const path = found?.[1]
  if (!path || checkpointIn(found[2]!) || checkpointIn(path) !== path) return null
  return redactText(path) === path ? { path, rest: line.slice(0, found.index) } : null
}

function pathsIn(line: string): NamedPath[] {
  const whole = pathWithSpaces(line.trimEnd())
  if (whole) return [whole]
  return [...line.matchAll(WORD)].flatMap(({ 0: word, 1: single, 2: double, index }) => {
    const path = (single ?? double ?? word).replace(SETTING_NAME, '').replace(/[.,;:!…]+$/, '')
    const [before, after] = [line.slice(0, index), line.slice(index + word.length)]
    const isLastWord = AFTER_PREPOSITION.test(before) && after.trim() === ''
    const isPath = IS_PATH.test(path) || (isLastWord && /^[a-z][\w-]+$/i.test(path))
    const isKept = isPath && path.length <= MAX_PATH_LENGTH && redactText(path) === path
    return isKept ? { path, rest: before + after } : []
  })
}

/** A folder of any name is a checkpoint if the line calls it one. `to disk` names no folder. */
function checkpointOf({ path, rest }: NamedPath): string | null {
  const isFolder = /[\\/]/.test(path) && !/\.[a-z]\w{0,10}$/i.test(path)
  return checkpointIn(path) ?? (isFolder && IS_MODEL.test(rest) ? path : null)
}

function noteCheckpoint({ digest }: Recorder, path: string, line: string): void {
  const { step, epoch, epochIsDone } = digest.progress
  // An epoch's last batch is seldom printed.
  const index = epochIsDone && digest.clock.kind === 'perEpoch' ? null : digest.progress.index
  const statedStep = stepInName(lastNameOf(path)) ?? stepInName(line)
  const checkpoint: NamedCheckpoint = { path, step: statedStep ?? step, epoch, index }
  const others = (digest.checkpoints ?? []).filter((one) => one.path !== path)
  if (IS_BEST.test(line.trim())) {
    for (const one of others) delete one.isBest
    checkpoint.isBest = true
  }
  if (others.length >= MAX_CHECKPOINTS) others.splice(others[0]!.isBest ? 1 : 0, 1)
  digest.checkpoints = [...others, checkpoint]
}

export const mayNamePath = (line: string): boolean => MAY_NAME_PATH.test(line)

/** Call it once the line's numbers are placed, so that a checkpoint gets the step of its own line. */
export function notePaths(line: string, recorder: Recorder): void {
  if (line.length > MAX_LINE_LENGTH || !MAY_NAME_PATH.test(line)) return
  const { digest } = recorder
  const ofRay = RAY_CHECKPOINT.exec(line)?.[1]
  if (ofRay) return noteCheckpoint(recorder, ofRay, '')

  for (const named of pathsIn(line)) {
    const { path, rest } = named
    const saves = SAVES.test(rest)
    if (READS.test(rest) || !(saves || LOGS_TO.test(line))) continue
    const checkpoint = saves && !PLAN.test(rest) ? checkpointOf(named) : null
    const paths = digest.paths ?? []
    if (checkpoint) {
      noteCheckpoint(recorder, checkpoint, rest)
      digest.monitored ??= MONITORED.exec(line)?.slice(1).find(Boolean)
    } else if (paths.length < MAX_PATHS && !paths.includes(path)) digest.paths = [...paths, path]
  }
}

export function noteLoggerVersion(postfix: string, { digest }: Recorder): void {
  if (digest.loggerVersion === undefined && postfix.includes('v_num'))
    digest.loggerVersion = /\bv_num[=:] ?(\d+)/.exec(postfix)?.[1]
}
