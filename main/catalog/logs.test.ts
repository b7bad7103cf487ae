import { expect, test } from 'vitest'
import { range, stepLines, Workspace } from '../testing/workspace'

async function logOf(text) {
  const workspace = new Workspace()
  const run = await workspace.add(workspace.write('a.log', text))
  const log = run.logs[0].id
  const ask = (name, payload) => workspace.ask(name, { log, ...payload })
  return { ask, rows: () => ask('logs.page', { from: 0, count: 100 }).rows }
}

test.each([
  ['redraws', 'a\n\r 1/3\r 2/3\r 3/3\nb', ['a', ' 3/3', 'b']],
  ['CRLF', 'a\r\n\r\nb\r\n', ['a', '', 'b']],
  ['backspaces', '1/2 loss\b\b\b\b\b\b\b\b2/2 loss\n', ['2/2 loss']],
  [
    'a nested bar',
    '\r 1%|outer\n\r 5%|inner\x1b[A\n\r 9%|inner\x1b[A\r 2%|outer',
    [' 2%|outer', ' 9%|inner'],
  ],
  [
    'a frame of two rows',
    'bar 1\n  more 1\r\x1b[2K\x1b[1A\x1b[2Kbar 2\n  more 2\n',
    ['bar 2', '  more 2'],
  ],
  ['a stray cursor-up', 'a finished line\n\x1b[A\r 5%|bar', ['a finished line 5%|bar']],
  [
    'escapes other than colours',
    '\x1b]0;title\x07\x1b[?25l\x1b[1mbold\x1b[0m\n',
    ['\x1b[1mbold\x1b[0m'],
  ],
])('%s read as on a terminal', async (_what, text, expected) => {
  const { ask, rows } = await logOf(`${'preamble\n'.repeat(20)}${text}`)
  expect(rows().slice(20)).toEqual(expected)
  expect(ask('logs.page', { count: 1 }).rows).toEqual(expected.slice(-1))
})

test('any page of a long log can be read, found by offset, and searched', async () => {
  const text = stepLines(1, 30_000, (step) => (step % 7000 === 0 ? '\x1b[31mNee\x1b[0mdle' : 'é'))
  const { ask } = await logOf(text)
  const lines = text.split('\n')
  for (const from of range(0, 29_000, 2900))
    expect(ask('logs.page', { from, count: 3000 }).rows).toEqual(
      lines.slice(from, Math.min(from + 3000, 30_000)),
    )
  expect(ask('logs.rowAt', { offset: Buffer.from(text).indexOf('step 23456 ') })).toBe(23_455)

  for (const [wanted, expected] of [
    ['needle', [6999, 13_999, 20_999, 27_999]],
    ['STEP', range(0, 29_999)],
  ]) {
    const found = []
    for (let from = 0; from !== null;) {
      const { rows, next } = ask('logs.search', { text: wanted, from })
      found.push(...rows)
      from = next
    }
    expect(found).toEqual(expected)
  }
})

test('megabytes of redraws are one row', async () => {
  const { rows } = await logOf(
    `before\n${range(1, 200_000)
      .map((frame) => `\rframe ${frame}`)
      .join('')}\nafter\n`,
  )
  expect(rows()).toEqual(['before', 'frame 200000', 'after'])
})
