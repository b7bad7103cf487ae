// A whole history in one JSON document: `trainer_state.json`, a list of rows, or a list per metric.
import type { FormatReader } from '../format'
import { MAX_PATH_LENGTH } from '../limits'
import { isClosingSummary } from '../placement/field-names'
import { emptyPlacerState, RecordPlacer, type PlacerState } from '../placement/record-placer'
import type { Recorder } from '../placement/recorder'
import { recordOfFields, type Field } from './fields'
import { fieldsOf, forEachLeaf, isObject, parseJson } from './json'

const TRAINER_SETTINGS = [
  'max_steps',
  'num_train_epochs',
  'train_batch_size',
  'logging_steps',
  'eval_steps',
  'save_steps',
]

/** Keras's `history.history` has one value per epoch in each list. */
function rowsOfLists(document: Record<string, unknown>): Field[][] {
  const lists: [name: string, list: unknown[]][] = []
  forEachLeaf(document, (path, value) => {
    if (Array.isArray(value)) lists.push([path.join('/'), value])
  })
  const length = lists.reduce((longest, [, list]) => Math.max(longest, list.length), 0)
  return Array.from({ length }, (_, row) => [
    ...fieldsOf(Object.fromEntries(lists.map(([name, list]) => [name, list[row]]))),
    ['epoch', String(row + 1)],
  ])
}

function rowsOf(document: unknown): Field[][] {
  const list = isObject(document)
    ? Object.values(document).find((value) => Array.isArray(value) && isObject(value[0]))
    : document
  if (Array.isArray(list)) return list.filter(isObject).map(fieldsOf)
  return isObject(document) ? rowsOfLists(document) : []
}

function readTrainerState(document: Record<string, unknown>, recorder: Recorder): void {
  const { progress } = recorder.digest
  const number = (name: string) =>
    Number.isFinite(document[name]) ? (document[name] as number) : null
  for (const name of TRAINER_SETTINGS)
    if (number(name) !== null) recorder.setting(name, number(name), true)
  if (number('best_metric') !== null) recorder.result('best_metric', number('best_metric')!)
  const best = document.best_model_checkpoint
  if (typeof best === 'string' && best.length <= MAX_PATH_LENGTH)
    recorder.digest.checkpoints = [
      { path: best, step: null, epoch: null, index: null, isBest: true },
    ]
  // Its epochs are the number done, so 0 is the start and not a first epoch.
  recorder.digest.clock.firstEpoch = 1
  progress.step = number('global_step') ?? progress.step
  progress.totalSteps = number('max_steps') || null
  progress.totalEpochs = number('num_train_epochs') || null
}

export const history: FormatReader<PlacerState> = {
  recognizes: ({ name, text }) => text !== null && name.endsWith('.json'),
  start: emptyPlacerState,

  read(state, bytes, offset, recorder) {
    const document = parseJson(bytes.toString())
    delete recorder.digest.warnings.json
    if (document === undefined)
      recorder.warn('json', 'It is not valid JSON; it may be cut short or still being written.')
    const placer = new RecordPlacer(state, recorder)
    const isTrainerState = isObject(document) && 'log_history' in document
    let isClosed = false

    for (const fields of rowsOf(isTrainerState ? document.log_history : document)) {
      const { order } = recorder.verdicts.dates
      const { record, time, date } = recordOfFields(fields, recorder.context.split, order)
      if (date) recorder.evidence?.noteDate(date)
      const isClosing = isClosingSummary(record.readings)
      isClosed = isClosing || (isClosed && record.split !== null)
      if (isClosing) recorder.complete('The trainer logged its closing summary', offset)
      if (isClosed) for (const { key, value } of record.readings) recorder.result(key, value)
      else if (isTrainerState)
        placer.place({ ...record, globalStep: record.counter, counter: null }, { offset, time })
      else if (record.readings.length > 0) placer.place(record, { offset, time })
    }
    if (isTrainerState) readTrainerState(document, recorder)
    return bytes.length
  },
}
