import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { read, Workspace } from '../testing/workspace'

const FIXTURES = join(__dirname, 'fixtures')
const EXPECTED = JSON.parse(readFileSync(join(FIXTURES, 'expected.json'), 'utf8'))

/** The lowest rank keeps the printed key. */
const keyOf = (printed) =>
  printed.replace(/^\[rank 0\] /, '').replace(/^\[(rank \d+)\] (.*)/, '$2 ($1)')

/** Event files hold 32 bits of each value. */
function expectValue(found, wanted) {
  if (typeof wanted === 'string') expect(Number(found)).toBe(Number(wanted))
  else if (wanted !== null)
    expect(Math.abs(found - wanted)).toBeLessThanOrEqual(Math.abs(wanted) * 1e-6)
}

test.each(EXPECTED)('$file', async ({ file, series, ending }) => {
  const run = await new Workspace().add(join(FIXTURES, file))
  expect(run.ending).toBe(ending)

  for (const wanted of series) {
    const found = run.series.find(({ key }) => key === keyOf(wanted.printed))
    expect(found, `${wanted.printed} among ${run.keys}`).toBeDefined()
    if (wanted.role !== 'other') expect(found.role).toBe(wanted.role)
    if (wanted.count !== null) expect(found.count).toBe(wanted.count)
    expectValue(found.first, wanted.first)
    expectValue(found.last, wanted.last)
    if (wanted.first_step === null) continue
    // A bar counts finished steps, where a loop counts from 0.
    const shift = found.firstStep - wanted.first_step
    expect(Math.abs(shift)).toBeLessThanOrEqual(1)
    expect(found.lastStep).toBe(wanted.last_step + shift)
  }
})

test.each(['lightning-tqdm.pty.log', 'lightning-rich.pty.log'])(
  '%s has done all its steps, though its points count from 0',
  async (file) => {
    const run = await new Workspace().add(join(FIXTURES, file))
    expect(run).toMatchObject({ state: 'succeeded', step: 60 })
  },
)

test('a validation that is slow enough to show its Rich bar still counts once', async () => {
  const quick = readFileSync(join(FIXTURES, 'lightning-rich.pty.log'), 'utf8')
  const validation = 'Validation ━━━━━━━━╺━━━━━━━ 2/4 0:00:01 • 0:00:01 2.00it/s\r\n'
  const slow = quick.replace(/Epoch \d\/2(?=[^\n]*20\/20)/g, (label) => validation + label)
  const points = async (log) => (await read(log)).points('val_loss')
  expect(slow).not.toBe(quick)
  expect(await points(slow)).toEqual(await points(quick))
})
