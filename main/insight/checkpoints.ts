// A run's checkpoints, from what its files say and what was seen on the disk.
import { toValue } from '@shared/model'
import type { Checkpoint } from '@shared/run-files'
import { epochInName, lastNameOf, stepInName } from '../model/checkpoint-names'
import type { NamedCheckpoint } from '../model/digest'
import type { CheckpointFile } from '../model/documents'
import { traitsOf } from '../model/format-traits'
import { FIRST, LAST } from '../model/outline'
import { EPOCH, INDEX, STEP, STRIDE, VALUE } from '../model/points'
import { metricIdentity, splitOf } from '../model/roles'
import { epochsDone, known, stepAt, stepOfPosition } from '../model/steps'
import type { Stream } from '../model/stream'
import type { RunView } from './run-view'
import { withoutOlderHistories } from './series/attempts'
import { directionOf } from './series/direction'
import type { Metric } from './series/metric'
import { chunksOfPart, type ChunksOf, type Part } from './series/parts'
import { withEarlier, type StoredContents } from './stored-run'

interface Entry {
  path: string
  file: CheckpointFile | undefined
  step: number | null
  /** As printed. */
  epoch: number | null
  /** Grows with each statement that a checkpoint is the best; 0 if there was none about this one. */
  calledBest: number
}

const NAMED_BEST = /(^|[^a-z])best([^a-z]|$)/i
const NAMED_BY_LIGHTNING = /epoch=\d+.*\.ckpt$/
const NAMED_LATEST = /(^|[^a-z])(last|latest|final)([^a-z]|$)/i

function placeOf(path: string, named?: NamedCheckpoint, stream?: Stream) {
  const name = lastNameOf(path)
  const clock = stream?.digest.clock
  const countsEpochs = clock?.kind === 'epochs'
  const printedStep = named && clock && !countsEpochs ? known(stepOfPosition(clock, named)) : null
  return {
    step: stepInName(name) ?? printedStep,
    epoch: (countsEpochs ? named?.epoch : null) ?? epochInName(name),
  }
}

function entriesOf(view: RunView): Entry[] {
  const entries = new Map<string, Entry>()
  let statements = 0
  const add = ({ record, streams }: StoredContents) => {
    const files = view.stored.document(record.summary.id, 'checkpoints')
    for (const file of files ?? [])
      entries.set(file.path, {
        calledBest: 0,
        ...placeOf(file.path),
        ...entries.get(file.path),
        path: file.path,
        file,
      })
    // A trainer's own state has the last word.
    const inOrder = withoutOlderHistories(streams).sort(
      (a, b) => Number(traitsOf(a).isSnapshot) - Number(traitsOf(b).isSnapshot),
    )
    for (const stream of inOrder) {
      for (const named of stream.digest.checkpoints ?? []) {
        const file = files?.find(({ printed }) => printed.includes(named.path))
        if (files && !file) continue
        const path = file?.path ?? named.path
        const before = entries.get(path)
        const { step, epoch } = placeOf(path, named, stream)
        entries.set(path, {
          path,
          file,
          step: step ?? before?.step ?? null,
          epoch: epoch ?? before?.epoch ?? null,
          calledBest: named.isBest ? ++statements : (before?.calledBest ?? 0),
        })
      }
    }
  }
  withEarlier(view.stored).forEach(add)
  return [...entries.values()]
}

/** The metric that the trainer ranks them by, or else the one that stands for the run. */
function judgingMetric({ metrics, stored }: RunView): Metric | undefined {
  const stated = [
    stored.record.observation.objective,
    ...stored.streams.map(({ digest }) => digest.monitored),
  ].find(Boolean)
  const identity = stated && metricIdentity({ key: stated, split: splitOf(stated), rank: null })
  const isValidation = (role: string) => (one: Metric) => one.role === role && one.split === 'eval'
  return [
    (one: Metric) => metricIdentity(one) === identity,
    isValidation('eval_loss'),
    isValidation('accuracy'),
    (one: Metric) => one.role === 'reward',
    (one: Metric) => one.role === 'train_loss',
  ]
    .map((fits) => metrics.find((one) => !one.hidden && fits(one)))
    .find(Boolean)
}

/** Returns a search for the metric's last point at a step or an epoch. */
function pointFinder(metric: Metric | undefined, chunksOf: ChunksOf) {
  const chunks = (metric?.parts ?? []).flatMap((part) =>
    chunksOfPart(part, chunksOf, 'current').map((chunk) => ({
      part,
      chunk,
      points: null as Float64Array | null,
    })),
  )
  return (measure: (part: Part, points: Float64Array, at: number) => number, wanted: number) => {
    const found = chunks.findLast(
      ({ part, chunk: { outline } }) =>
        measure(part, outline, FIRST) <= wanted && wanted <= measure(part, outline, LAST),
    )
    if (!found) return null
    const { part } = found
    const points = (found.points ??= found.chunk.points())
    for (let at = points.length - STRIDE; at >= 0; at -= STRIDE) {
      if (measure(part, points, at) !== wanted) continue
      const epoch = epochsDone(
        part.clock,
        points[at + STEP]!,
        points[at + EPOCH]!,
        points[at + INDEX]!,
      )
      return {
        value: points[at + VALUE]!,
        step: known(stepOf(part, points, at)),
        epoch: known(epoch),
      }
    }
    return null
  }
}

const stepOf = ({ clock }: Part, points: Float64Array, at: number) =>
  clock.kind === 'epochs' ? NaN : stepAt(clock, points, at)
const epochOf = (_part: Part, points: Float64Array, at: number) => points[at + EPOCH]!

/** An event file's points have no epochs, but Lightning logs `epoch` as a series, counted as in its checkpoints' names. */
function lastStepsOfEpochs({ metrics, stored }: RunView): Map<number, number> {
  const steps = new Map<number, number>()
  for (const part of metrics.find(({ key }) => key === 'epoch')?.parts ?? []) {
    for (const chunk of chunksOfPart(part, stored.chunksOf, 'current')) {
      const points = chunk.points()
      for (let at = 0; at < points.length; at += STRIDE)
        steps.set(points[at + VALUE]!, stepOf(part, points, at))
    }
  }
  return steps
}

const mostOf = <Item>(items: Item[], score: (item: Item) => number): Item | undefined =>
  items.filter((item) => score(item) > -Infinity).sort((a, b) => score(b) - score(a))[0]

/** In the order of their steps. */
export function checkpointsOf(view: RunView): Checkpoint[] {
  const entries = entriesOf(view)
  if (entries.length === 0) return []
  const metric = judgingMetric(view)
  const find = pointFinder(metric, view.stored.chunksOf)
  const needsStep = ({ path, step }: Entry) =>
    step === null && NAMED_BY_LIGHTNING.test(lastNameOf(path))
  const endsOfEpochs = entries.some(needsStep) ? lastStepsOfEpochs(view) : null
  const all = entries.map((entry) => {
    const { epoch } = entry
    const step = needsStep(entry) ? known(endsOfEpochs!.get(epoch!)) : entry.step
    // A logger that counts from 0 has the last value before a checkpoint one step earlier.
    const point =
      (step === null ? null : (find(stepOf, step) ?? find(stepOf, step - 1))) ??
      (epoch === null || step !== null ? null : find(epochOf, epoch))
    return {
      ...entry,
      point,
      step: step ?? point?.step ?? null,
      epoch: point?.epoch ?? (entry.step === null ? epoch : null),
    }
  })

  const existing = all.filter(({ file }) => file?.exists)
  const usable = existing.length > 0 ? existing : all
  const isNamed = (pattern: RegExp) => usable.find(({ path }) => pattern.test(lastNameOf(path)))
  const direction =
    metric && metric.role !== 'train_loss' ? directionOf(metric.key, metric.role, {}) : 'neither'
  const sign = { higher: 1, lower: -1, neither: NaN }[direction]
  const scoreOf = (one: (typeof all)[number] | undefined) => sign * (one?.point?.value ?? NaN)
  const [stated, byMetric] = [
    mostOf(all, ({ calledBest }) => calledBest || NaN),
    mostOf(usable, scoreOf),
  ]
  // A trainer deletes its best checkpoint for a better one, whose line may have been lost.
  const isOvertaken = stated?.file?.exists === false && scoreOf(byMetric) > scoreOf(stated)
  const best = (isOvertaken ? undefined : stated) ?? isNamed(NAMED_BEST) ?? byMetric
  const latest =
    isNamed(NAMED_LATEST) ??
    mostOf(usable, ({ step }) => step ?? NaN) ??
    mostOf(usable, ({ epoch }) => epoch ?? NaN) ??
    mostOf(usable, ({ file }) => file?.modifiedAt ?? NaN)

  const placeInList = ({ step, epoch }: (typeof all)[number]) => step ?? epoch ?? Number.MAX_VALUE
  return all
    .sort((a, b) => placeInList(a) - placeInList(b))
    .map((one) => ({
      path: one.path,
      step: one.step,
      epoch: one.epoch,
      bytes: one.file?.bytes ?? null,
      exists: view.stored.source.files === 'host' ? (one.file?.exists ?? null) : null,
      metric: one.point && { key: metric!.key, value: toValue(one.point.value) },
      best: one === best,
      latest: one === latest,
    }))
}
