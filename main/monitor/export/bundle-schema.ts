// A bundle comes from someone else, so what Stepwatch relies on is checked. Fields that are not
// named here pass as they are, which lets the catalog's records grow without a change to bundles.
import { z } from 'zod'
import { ENDING_WORDS, STATE_WORDS } from '@shared/display'
import { MEDIA_KINDS } from '@shared/media'
import { ROLES, type Ending, type RunState } from '@shared/model'
import { FILE_EVIDENCE } from '@shared/run-files'
import { MAX_ATTEMPTS } from '../../formats/limits'

const text = z.string()
const count = z.number().int().nonnegative()
const maybeNumber = z.number().nullable()
const maybeText = text.nullable()
const runId = text.regex(/^\w[\w-]{0,63}$/)
const split = z.enum(['train', 'eval', 'test']).nullable()
const ending = z.enum(Object.keys(ENDING_WORDS) as Ending[])
const facts = z.record(text, z.union([z.number(), text]))
const position = { step: maybeNumber, epoch: maybeNumber, index: maybeNumber }

const evidence = z
  .looseObject({ ending, cause: text, lines: z.array(text), offset: count, weight: z.number() })
  .nullable()

const claim = z.looseObject({
  state: z.enum(Object.keys(STATE_WORDS) as RunState[]),
  phase: maybeText,
  error: maybeText,
  ending: ending.nullable(),
  exitStatus: maybeNumber,
})

const digest = z.looseObject({
  clock: z.looseObject({
    kind: z.enum(['continuous', 'perEpoch', 'epochs', 'fractional']),
    stepsPerEpoch: maybeNumber,
    firstEpoch: z.number(),
    stepShift: z.number(),
    epochsPerDict: maybeNumber,
    epochPrecision: z.number(),
  }),
  progress: z.looseObject({
    ...position,
    totalSteps: maybeNumber,
    totalEpochs: maybeNumber,
    time: maybeNumber,
    since: z.looseObject({ ...position, time: maybeNumber }).nullable(),
  }),
  restarts: z
    .array(
      z.looseObject({ ...position, time: maybeNumber, earlierEpochLength: z.number().optional() }),
    )
    .max(MAX_ATTEMPTS),
  phase: z.looseObject({ text }).nullable(),
  settings: z.record(text, z.union([text, z.number(), z.boolean(), z.null()])),
  facts,
  results: z.record(text, z.union([z.number(), z.enum(['NaN', 'Infinity', '-Infinity'])])),
  failure: evidence,
  outlived: evidence,
  completion: evidence,
  claim: claim.nullable(),
  links: z.array(z.looseObject({ tracker: text, url: text.regex(/^https?:\/\//) })),
  warnings: z.record(text, text),
  checkpoints: z
    .array(z.looseObject({ path: text, ...position, isBest: z.boolean().optional() }))
    .optional(),
  monitored: text.optional(),
  barKeys: z.array(text).optional(),
  taught: z.array(text).optional(),
  dateOrder: z.enum(['monthFirst', 'dayFirst', 'yearFirst']).optional(),
  firstTime: maybeNumber,
  lastTime: maybeNumber,
})

const observation = z.looseObject({
  process: z
    .discriminatedUnion('kind', [
      z.looseObject({ kind: z.literal('starting') }),
      z.looseObject({ kind: z.literal('alive') }),
      z.looseObject({ kind: z.literal('vanished') }),
      z.looseObject({
        kind: z.literal('exited'),
        status: z.number(),
        signal: maybeText,
        time: maybeNumber,
        problem: maybeText,
      }),
    ])
    .nullable(),
  writer: z.looseObject({ kind: z.enum(['alive', 'gone', 'hidden']) }).optional(),
  claim: claim.optional(),
  objective: text.optional(),
  stopRequested: z.boolean(),
  startedAt: maybeNumber,
  launch: z
    .looseObject({
      command: z.array(text),
      cwd: text,
      setup: text.optional(),
      hostname: text,
      env: z.record(text, text),
      git: z.looseObject({ commit: text, dirty: z.boolean() }).nullable(),
    })
    .nullable(),
  warnings: z.array(text),
})

const choices = z.looseObject({
  facts,
  series: z.array(
    z.looseObject({ key: text, role: z.enum(ROLES).optional(), hidden: z.boolean().optional() }),
  ),
  joined: z.array(runId).optional(),
  splitOff: z.array(z.object({ stream: count, attempt: count })).optional(),
})

const series = z.object({
  key: text,
  rank: z.number().int().nullable(),
  attempt: count,
  split,
  unit: maybeText,
  byEpoch: z.boolean(),
  count: count.min(1),
})

const medium = z.object({
  name: text,
  kind: z.enum(MEDIA_KINDS),
  attempt: count,
  step: z.number(),
  byEpoch: z.boolean(),
  time: z.number(),
  item: count,
  caption: maybeText,
  bytes: count,
  state: z.enum(['kept', 'thinned', 'missing']),
})
export type BundledMedium = z.infer<typeof medium>

const stream = z.object({
  id: count,
  path: text,
  format: text,
  keepsText: z.boolean(),
  lane: text,
  order: z.number().optional(),
  evidence: z.enum(FILE_EVIDENCE).optional(),
  isCopyOfConsole: z.boolean().optional(),
  predatesRun: z.boolean().optional(),
  split,
  file: z.looseObject({ modifiedAt: maybeNumber, marksOffset: maybeNumber }),
  length: count,
  rewrites: z.array(count),
  readTo: count,
  readerVersion: count,
  digest,
  series: z.array(series),
  media: z.array(medium).optional(),
})

const texts = z.record(text, text)

const code = z.object({
  git: z
    .object({
      commit: text,
      dirty: z.boolean(),
      diff: maybeText,
      isCut: z.boolean(),
      untracked: z.array(text),
    })
    .nullable(),
  environment: z
    .object({
      interpreter: z.object({ path: text, version: text }).nullable(),
      packages: texts,
      driver: maybeText,
      variables: texts,
    })
    .nullable(),
})

const checkpoint = z.object({
  path: text,
  printed: z.array(text),
  bytes: maybeNumber,
  modifiedAt: maybeNumber,
  exists: z.boolean(),
})

export const runSchema = z.object({
  id: runId,
  /** When its source was last seen. Of two bundles of a run, this tells the newer. */
  seenAt: count,
  wasLive: z.boolean(),
  host: text,
  path: text,
  labels: z.object({
    name: text.min(1),
    tags: z.array(text),
    notes: text,
    color: count,
    archived: z.boolean(),
  }),
  project: maybeText.optional(),
  code: code.optional(),
  checkpoints: z.array(checkpoint).optional(),
  observation,
  choices,
  streams: z.array(stream),
})

export const versionSchema = z.object({ format: z.literal('stepwatch-bundle'), version: count })
export const manifestSchema = versionSchema.extend({
  createdAt: count,
  runs: z.array(runId).min(1),
})
export const checksumsSchema = z.record(text, text)

export type BundledRun = z.infer<typeof runSchema>
export type BundledStream = BundledRun['streams'][number]
export type BundleManifest = z.infer<typeof manifestSchema>
