import { expect, test } from 'vitest'
import { Pacer } from './pacer'

const [STDOUT, STDERR] = [{}, {}]

/** Plays pieces through a pacer, each `gapMs` after the last rest, and returns the rests. */
function restsOf(count, pieceAt) {
  const pacer = new Pacer()
  let now = 0
  return Array.from({ length: count }, (_, index) => {
    const { output = STDOUT, bytes = 40, gapMs = 1 } = pieceAt(index)
    now += gapMs
    const restMs = pacer.restAfter(output, bytes, now)
    now += restMs
    return restMs
  })
}

test('steady chatter is gathered, until it pauses', () => {
  const rests = restsOf(100, (index) => ({ gapMs: index === 90 ? 50 : 1 }))
  expect(rests.slice(20, 90)).not.toContain(0)
  expect(Math.max(...rests.slice(0, 10), ...rests.slice(90))).toBe(0)
})

test.each([
  ['a slow printer', () => ({ gapMs: 20 })],
  ['outputs that take turns', (index) => ({ output: index % 10 === 0 ? STDERR : STDOUT })],
  ['a flood with small pieces between', (index) => ({ bytes: index % 500 === 0 ? 4096 : 40 })],
])('%s is never kept waiting', (_name, pieceAt) => {
  expect(Math.max(...restsOf(5000, pieceAt))).toBe(0)
})
