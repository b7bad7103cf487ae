// Long work shows on a terminal how far it is, and a stop leaves nothing half done.
import { readdirSync, readFileSync } from 'node:fs'
import { png } from '../../main/testing/stores'
import { BIN, expect, stepLines, test } from '../support/stepwatch'
import { onTerminal, stepwatchOnTerminal } from '../support/terminal'

test.skip(process.platform === 'win32', 'It needs sh and signals.')

const WIPED = '\r\x1b[K'

test('a backup and a redirected export draw their progress, and wipe it', async ({ stepwatch }) => {
  await stepwatch.json('add', stepwatch.write('a.log', stepLines(1, 5)))
  const script = '"$0" "$1" catalog backup && "$0" "$1" export a --format csv > a.csv'
  const { screen, ended } = onTerminal(stepwatch, 'sh', ['-c', script, process.execPath, BIN])
  expect(await ended).toBe(0)
  expect(screen().split(WIPED)).toEqual([
    '',
    expect.stringMatching(/^Checking the catalog \(\d+ KiB\)…$/),
    expect.stringMatching(/^Backing up the catalog/),
    expect.stringMatching(/^Wrote /),
    ...screen().match(/Exporting \d+%/g),
    '',
  ])
  expect(stepwatch.read('a.csv').trim().split('\n')).toHaveLength(6)
})

test('Ctrl-C while media are written leaves only whole files', async ({ stepwatch }) => {
  stepwatch.write('run/metrics.csv', 'step,loss\n1,2\n2,1\n')
  for (let step = 0; step < 300; step++)
    stepwatch.write(`run/samples/sample_${step}.png`, png(step))
  await stepwatch.json('add', 'run')
  const { terminal, ended } = stepwatchOnTerminal(stepwatch, ['media', 'last', '-o', 'out'])
  terminal.onData((text) => text.includes('Writing 5 of 300 files') && terminal.write('\x03'))
  await ended
  const names = readdirSync(stepwatch.path('out/sample')).sort()
  expect(names.length).toBeLessThan(300)
  expect(names.map((name) => readFileSync(stepwatch.path(`out/sample/${name}`)))).toEqual(
    names.map((_, step) => png(step)),
  )
})
