// What a bar's description and postfix say.
import { memoized } from '@shared/memoized'
import { splitOf } from '../../model/roles'
import { isHeldOut } from '../placement/record'
import type { Bar } from './bar'

const OTHER_WORK =
  /\b(?:load|download|upload|fetch|shard|map\b|filter|tokeni[sz]|sanity|sav(?:e|ing)|writ|read|pars|scan|cach|pack|format|extract|convert|comput|precomput|preprocess|process|prepar|generat|sampl|fill|collect|encod|calculat|predict|infer|rank \d)/i
const TRAINING =
  /\b(?:train|epoch|steps?\b|iter|fine-?tun|fit(?:ting)?\b|optimi[sz]|episode|batch)/i
/** In `train: Scanning`, the word names the data. */
const OPENS_WITH_TRAINING = /^\W*(?:train\w*|epoch)\b(?!: (?:scanning|caching|loading)\b)/i
const EPOCH_BAR = /^(?:(?:total|training|train) )?epochs?$/i
const METRIC_IN_DESCRIPTION =
  /(?:\b(?:val\w*|eval|test) )?[\w/]*(?:loss|acc)[\w/]*\s?[:= ]\s*[-\d].*|[\w/]+\s?[:=]\s*-?\d+\.\d.*/i

const withoutMetrics = memoized((description) =>
  description.replace(METRIC_IN_DESCRIPTION, '').trim(),
)

export const labelOf = (bar: Bar): string => withoutMetrics(bar.description.slice(0, 200))

export const namesTraining = memoized((label) => TRAINING.test(label))

const mayBeOtherWork = memoized(
  (label) => OTHER_WORK.test(label) && !OPENS_WITH_TRAINING.test(label),
)

/** A loss beside the label outweighs its words: `Generator` trains, and `Generating` does not. */
export const namesOtherWork = (label: string, showsLoss: boolean): boolean =>
  isHeldOut(splitOf(label)) || (mayBeOtherWork(label) && !(showsLoss && !/sanity/i.test(label)))

export const countsEpochs = (bar: Bar): boolean =>
  EPOCH_BAR.test(labelOf(bar)) || /epoch/.test(bar.speed ?? '')
