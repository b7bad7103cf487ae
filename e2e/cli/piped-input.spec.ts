// Under `trainer | stepwatch add -`, nothing that happens to Stepwatch may end the trainer.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { formatBytes } from '../../shared/display'
import { BIN, expect, stepLines, test, untilFile } from '../support/stepwatch'

const ADD = `"${process.execPath}" "${BIN}" add -`
/** More than the pipes between the two can hold. */
const LOG = stepLines(1, 20_000).replaceAll('\n', `${' '.repeat(100)}\n`)

async function pipeInto(stepwatch, reader, trainer = 'cat train.log') {
  stepwatch.write('train.log', LOG)
  const line = `{ ${trainer} && touch finished; } | { ${reader}; }`
  const result = await stepwatch.launch('sh', ['-c', line]).ended
  expect(existsSync(stepwatch.path('finished')), result.stderr).toBe(true)
  return result
}

function copyOf(stepwatch) {
  const imports = join(stepwatch.home, 'imports')
  return readFileSync(join(imports, readdirSync(imports)[0], 'stdin'), 'utf8')
}

test('on a full disk, the start is kept and the loss is stated', async ({ stepwatch }) => {
  // A limit on file size makes writes fail as a full disk does, without the need to mount one.
  const { status, stderr } = await pipeInto(stepwatch, `ulimit -f 2000; ${ADD}`)
  const copy = copyOf(stepwatch)
  expect([status, copy.length > 0, LOG.startsWith(copy)]).toEqual([1, true, true])
  expect(stderr).toContain(`The last ${formatBytes(LOG.length - copy.length)} of standard input`)
})

test('a catalog that cannot be opened', async ({ stepwatch }) => {
  stepwatch.write('.home/catalog.sqlite', 'not a database'.repeat(100))
  const { status, stderr } = await pipeInto(stepwatch, ADD)
  expect([status, stderr]).toEqual([1, expect.stringContaining('damaged')])
  expect(stderr).toContain(`The last ${formatBytes(LOG.length)} of standard input`)
})

test('input that is refused', async ({ stepwatch }) => {
  const { status, stderr } = await pipeInto(stepwatch, ADD, `cat "${process.execPath}"`)
  expect([status, stderr]).toEqual([1, expect.stringContaining('could not be saved')])
})

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`${signal} to Stepwatch`, async ({ stepwatch }) => {
    const trainer = `echo step 0 loss 2; ${untilFile('go')}; cat train.log`
    const ended = pipeInto(stepwatch, `sh -c 'echo $$ >pid; exec ${ADD}'`, trainer)
    await expect.poll(() => existsSync(join(stepwatch.home, 'imports'))).toBe(true)
    process.kill(Number(readFileSync(stepwatch.path('pid'), 'utf8')), signal)
    stepwatch.write('go', '')
    await ended
  })
}

test('--timeout ends the reading of a pipe that stays open', async ({ stepwatch }) => {
  const run = stepwatch.start(['add', '-', '--json', '--timeout', '1'])
  run.child.stdin.write(stepLines(1, 3))
  expect(JSON.parse((await run.ended).stdout)).toMatchObject([{ step: 3 }])
})
