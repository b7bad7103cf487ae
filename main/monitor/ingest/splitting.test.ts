import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { STRIDE, TIME } from '../../model/points'
import {
  bytesOf,
  double,
  float,
  framed,
  integer,
  messageOf,
  metadata,
  nested,
  summary,
} from '../../testing/event-files'
import { range, stepLines, Workspace } from '../../testing/workspace'

const FIXTURES = join(__dirname, '../../formats/fixtures')
const fixture = (name) => readFileSync(join(FIXTURES, name))

/** All that the catalog holds of a run, apart from what depends on when the bytes arrived. */
function contents({ monitor: { catalog } }, { id }) {
  const timeless = (points) => [...points].filter((_, at) => at % STRIDE !== TIME)
  const series = catalog.series
    .ofRun(id)
    .map(({ id: seriesId, key, rank, attempt, split, unit, byEpoch }) => ({
      label: JSON.stringify([key, rank, attempt, split, unit, byEpoch]),
      chunks: catalog.series.chunks(seriesId).map((chunk) => timeless(chunk.points())),
    }))
  const streams = catalog.streams.ofRun(id).map(({ id: streamId, digest, length }) => ({
    length,
    text: catalog.database.all(
      'SELECT offset, start_row, end_bottom, hex(text) FROM log_chunks WHERE stream_id = ? ORDER BY offset',
      streamId,
    ),
    digest: JSON.parse(
      JSON.stringify(digest, (key, value) =>
        /time$|^since$|^silences$/i.test(key) ? undefined : value,
      ),
    ),
  }))
  return { streams, series: series.sort((a, b) => (a.label < b.label ? -1 : 1)) }
}

async function readInPieces(name, bytes, cuts) {
  const workspace = new Workspace()
  const path = workspace.write(name, '')
  let run = await workspace.add(path)
  let from = 0
  for (const { at, restarts } of [...cuts, { at: bytes.length, restarts: false }].sort(
    (a, b) => a.at - b.at,
  )) {
    appendFileSync(path, bytes.subarray(from, at))
    from = at
    if (restarts) workspace.restart()
    run = await workspace.add(path)
  }
  return contents(workspace, run)
}

const cutsOf = (length) =>
  fc.array(fc.record({ at: fc.noBias(fc.nat(length)), restarts: fc.boolean() }), {
    minLength: 1,
    maxLength: 12,
  })

const RESUMED = [
  'über_setting: 3\n',
  stepLines(1, 40),
  'Traceback (most recent call last):\n  File "a.py"\nValueError: naïve 🙂\n',
  'Resuming from step 20\n',
  stepLines(21, 60, (step) => (step === 50 ? 'nan' : step)),
  'val loss 0.25\r\nstep 61 loss 0.1',
].join('')

const EVENTS = `summarywriter-nan-resume/${readdirSync(join(FIXTURES, 'summarywriter-nan-resume'))[1]}`

const SAMPLES = [
  ...readdirSync(FIXTURES)
    .filter((name) => name.endsWith('.log'))
    .map((name) => [name, fixture(name)]),
  ['events.out.tfevents.1', fixture(EVENTS)],
  ['metrics.csv', fixture('lightning/metrics.csv')],
  ['quoted.csv', Buffer.from('"step";"a\nnote";"loss"\n1;"x;\n""y"" z";0,5\n2;;"0,25"\n')],
  ...[
    'interleaved-heads.log',
    'step-unknown-word.log',
    'step-underscore-banner.log',
    'time-dotted-dates.csv',
  ].map((name) => [name, fixture(`kinds/${name}`)]),
  ['resumed.log', Buffer.from(RESUMED)],
  ['powershell.log', Buffer.from(`\ufeff${RESUMED}`, 'utf16le')],
  ['long.log', Buffer.from(stepLines(1, 6000))],
  [
    'rows.jsonl',
    Buffer.from(
      range(1, 50)
        .map((step) => `{"step": ${step}, "loss": ${1 / step}}\n`)
        .join(''),
    ),
  ],
]

describe('any split, with a restart between any two pieces, gives the same catalog', () => {
  test.each(SAMPLES)('%s', async (name, bytes) => {
    const whole = await readInPieces(name, bytes, [])
    expect(whole.series.length).toBeGreaterThan(0)
    const property = fc.asyncProperty(cutsOf(bytes.length), async (cuts) => {
      expect(await readInPieces(name, bytes, cuts)).toEqual(whole)
    })
    await fc.assert(property, { seed: 2, numRuns: 6, endOnFailure: true })
  })

  test('a cut after every byte', async () => {
    const bytes = Buffer.from('é\nstep 9 loss 1.5\rstep 10 loss 1e-3\nstep 11 loss 0.25\n')
    const cuts = range(0, bytes.length).map((at) => ({ at, restarts: true }))
    expect(await readInPieces('a.log', bytes, cuts)).toEqual(await readInPieces('a.log', bytes, []))
  })
})

const FRAGMENTS = [
  'step ',
  'epoch ',
  'Epoch 2/3',
  'loss',
  'val_loss=',
  ': ',
  ' | ',
  '\n',
  '\n',
  '\r',
  '\x1b[A',
  '\b',
  '0.5',
  '7',
  '1,052',
  'nan',
  '/',
  ' ',
  "{'loss': 0.5, 'learning_rate': 0.1, 'epoch': 0.5}",
  '{"step": 3, "loss": ',
  '}',
  ' 50%|██ | 5/10 [00:01<00:01, 5it/s',
  ', loss=0.3]',
  'Traceback (most recent call last):',
  'KeyError: 1',
  '[rank1]: ',
  '2030-01-02 03:04:05 INFO ',
  '| a | 1 |',
  'Resuming from ',
  '\ncycle 3 energy 0.5',
  '\ncycle 4 energy 0.27',
  '\ncycle 5 energy 0.13',
  '\n03/04/2030 10:00:00Z ',
  '\n13/04/2030 10:00:00Z ',
  '"',
  ',',
]

async function expectNoFaultAtAnySplit(name, input) {
  const seen = []
  const property = fc.asyncProperty(
    input.chain((bytes) => fc.tuple(fc.constant(bytes), cutsOf(bytes.length))),
    async ([bytes, cuts]) => {
      const whole = await readInPieces(name, bytes, [])
      expect(whole.streams[0].digest.warnings.fault).toBeUndefined()
      expect(await readInPieces(name, bytes, cuts)).toEqual(whole)
      seen.push(whole)
    },
  )
  await fc.assert(property, { seed: 3, numRuns: 25, endOnFailure: true })
  return seen
}

test.each(['a.log', 'a.csv'])(
  'any bytes in %s read without a fault, however they are split',
  async (name) => {
    const piece = fc.oneof(
      { weight: 12, arbitrary: fc.constantFrom(...FRAGMENTS).map((text) => Buffer.from(text)) },
      fc.uint8Array({ maxLength: 6 }),
    )
    const input = fc
      .array(piece, { minLength: 20, maxLength: 150, size: 'max' })
      .map((pieces) => Buffer.concat([Buffer.from('step,loss\n'), ...pieces]))
    await expectNoFaultAtAnySplit(name, input)
  },
)

const EVENT_BODIES = [
  [float(2, 0.5)],
  [nested(8, integer(1, 1), nested(4, bytesOf(Float32Array, 0.25))), metadata('scalars')],
  [nested(8, integer(1, 3), nested(2, nested(2, integer(1, 1))), nested(7, [7]))],
  [nested(8, integer(1, 7), nested(8, '{"lr": 1}')), metadata('text')],
  [metadata('hparams', nested(3, nested(1, nested(1, 'lr'), nested(2, double(2, 0.01)))))],
  [nested(4, integer(1, 8))],
]

test('damaged events with good checksums read without a fault, however they are split', async () => {
  const record = fc
    .record({
      step: fc.nat(50),
      tag: fc.constantFrom('loss', 'eval/loss', 'epoch', 'args/text_summary'),
      body: fc.constantFrom(...EVENT_BODIES),
      edits: fc.array(fc.noBias(fc.tuple(fc.nat(), fc.nat(255))), { maxLength: 2 }),
      cutOff: fc.constantFrom(0, 0, 0, 1, 5),
    })
    .map(({ step, tag, body, edits, cutOff }) => {
      const message = messageOf(summary(step, tag, ...body))
      for (const [at, byte] of edits) message[at % message.length] = byte
      return framed(message.subarray(0, message.length - cutOff))
    })
  const piece = fc.oneof({ weight: 12, arbitrary: record }, fc.uint8Array({ maxLength: 20 }))
  const input = fc
    .array(piece, { minLength: 40, maxLength: 150, size: 'max' })
    .map((pieces) => Buffer.concat(pieces))
  const seen = await expectNoFaultAtAnySplit('events.out.tfevents.1', input)
  // Points prove that the records got past their checksums.
  expect(seen.filter(({ series }) => series.length > 0).length).toBeGreaterThan(20)
})
