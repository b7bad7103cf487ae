import { mkdtempSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { readEvents } from './event-stream'
import { Replay } from './replay'
import { Spool } from './spool'

const scratch = mkdtempSync(join(tmpdir(), 'stepwatch-spool-'))
afterAll(() => rmSync(scratch, { recursive: true }))

function newSpool() {
  const folder = mkdtempSync(join(scratch, 'job-'))
  Spool.create(folder)
  return folder
}

const event = (data, second = 0) => ({
  data,
  timestamp: new Date(1e12 + second * 1000).toISOString(),
})
const MARKER = event('===== Job started at 2026-03-15 22:06:01 =====')
const connect = async (folder) => new Replay(await Spool.resume(folder))
const read = (folder, name = 'output.log') => readFileSync(join(folder, name), 'utf8')
const events = fc
  .array(fc.constantFrom('same', '', 'é 進捗 🙂', 'two\nlines', '10%\r20%'), { maxLength: 12 })
  .map((texts) => ['first', ...texts].map((text, index) => event(text, index >> 1)))
const textOf = (all) => all.map(({ data }) => `${data}\n`).join('')
const SEEDED = { seed: 6, numRuns: 150 }

async function eventsIn(pieces) {
  const client = { open: async () => new Response(ReadableStream.from(pieces)) }
  const taken = []
  const onEvents = (some) => taken.push(...some)
  await readEvents(client, '/', new AbortController().signal, { onEvents })
  return taken
}

test('any split of a stream gives the same events', async () => {
  await fc.assert(
    fc.asyncProperty(events, fc.integer({ min: 1, max: 40 }), async (all, size) => {
      const framed = all.map((one) => `: keep-alive\n\ndata: ${JSON.stringify(one)}\r\n\r\n`)
      const bytes = Buffer.from(framed.join(''))
      const pieces = []
      for (let at = 0; at < bytes.length; at += size) pieces.push(bytes.subarray(at, at + size))
      expect(await eventsIn(pieces)).toEqual(all)
    }),
    SEEDED,
  )
})

test('a last event counts without its blank line, but not when it is cut', async () => {
  expect(await eventsIn([Buffer.from('data: {"data":"a"}')])).toEqual([{ data: 'a' }])
  await expect(eventsIn([Buffer.from('data: {"data":"a')])).rejects.toThrow('inside a line')
})

test('a writer that stops at any byte loses and doubles nothing', async () => {
  await fc.assert(
    fc.asyncProperty(events, fc.nat(), fc.nat(), async (all, logCut, marksCut) => {
      const folder = newSpool()
      ;(await connect(folder)).take(all)
      const marks = read(folder, 'marks')
      for (const [name, cut] of Object.entries({ 'output.log': logCut, marks: marksCut }))
        truncateSync(join(folder, name), cut % (statSync(join(folder, name)).size + 1))
      ;(await connect(folder)).take([MARKER, ...all])
      expect([read(folder), read(folder, 'marks')]).toEqual([textOf(all), marks])
    }),
    SEEDED,
  )
})

test('two writers at once write one log', async () => {
  await fc.assert(
    fc.asyncProperty(events, fc.array(fc.nat(1), { maxLength: 30 }), async (all, turns) => {
      const folder = newSpool()
      const writers = [await connect(folder), await connect(folder)]
      const left = [[...all], [...all]]
      for (const turn of turns) writers[turn].take(left[turn].splice(0, 1))
      ;(await connect(folder)).take(all)
      expect(read(folder)).toBe(textOf(all))
    }),
    SEEDED,
  )
})

test('markers and an opening blank line do not shift the count', async () => {
  const folder = newSpool()
  ;(await connect(folder)).take([MARKER, event('')])
  ;(await connect(folder)).take([MARKER, MARKER, event('a')])
  ;(await connect(folder)).take([event('a'), MARKER, event('a')])
  expect(read(folder)).toBe('a\na\n')
})

test('a replay that lacks its start is aligned by time', async () => {
  const all = [event('a', 1), event('b', 2), event('c', 3), event('c', 3), event('d', 4)]
  const folder = newSpool()
  ;(await connect(folder)).take(all.slice(0, 3))
  ;(await connect(folder)).take(all.slice(1))
  expect(read(folder)).toBe(textOf(all))
})
