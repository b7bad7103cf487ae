import { appendFileSync } from 'node:fs'
import { expect, stepLines, test, untilFile } from '../support/stepwatch'
import { addAndDelete, sweepOf } from '../support/sweep'
import { stepwatchOnTerminal } from '../support/terminal'

const namesOf = (runs) => runs.map(({ name }) => name)

test('ls gives a table of settings and results in one call, and show picks fields', async ({
  stepwatch,
}) => {
  const ids = await addAndDelete(stepwatch, sweepOf(3))
  await stepwatch.json(
    'edit',
    'gpt-1',
    '--name',
    '=a|b',
    '--notes',
    'HF_TOKEN=hf_abcdefghijklmnopqrstuvwxyz01234567',
  )
  const chosen = ['--columns', 'name,lr,best.val_loss,notes', '--sort', '-lr', '--limit', '2']
  const [csv, markdown, rows, plain, misspelt, fields, field] = await Promise.all([
    stepwatch.run(['ls', ...chosen, '--format', 'csv']),
    stepwatch.run(['ls', ...chosen, '--format', 'markdown']),
    stepwatch.json('ls', 'lr<2e-4', '--columns', 'batch_size'),
    stepwatch.run(['ls', 'batch_size>=32']),
    stepwatch.run(['show', 'gpt-0', '--fields', 'stat']),
    stepwatch.json('show', 'gpt-0', '--fields', 'ending,settings.lr,series.eval_loss.last,job.id'),
    stepwatch.run(['show', 'gpt-2', '--fields', 'best.val_loss']),
  ])
  expect(csv.stdout).toBe(
    `name,lr,best.val_loss,notes\ngpt-2,0.001,3.002,\n'=a|b,0.0003,3.001,HF_TOKEN=${'*'.repeat(37)}\n`,
  )
  expect(markdown.stdout).toContain(
    '| :-- | --: | --: | :-- |\n| gpt-2 | 0.001 | 3.002 |  |\n| =a\\|b | 3e-4 |',
  )
  expect(rows).toEqual([{ id: ids['gpt-0'], name: 'gpt-0', batch_size: 8 }])
  expect(plain.stdout).toMatch(/PROGRESS +batch_size +LATEST.*\n.*gpt-2.* 120\/120 +32 +loss/)
  expect(misspelt).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "state"?'),
  })
  expect(fields).toEqual({
    ending: 'cuda_oom',
    'settings.lr': 0.0001,
    'series.eval_loss.last': 3,
    'job.id': null,
  })
  expect(field.stdout).toBe('3.002\n')
})

test('a filter stands in for runs, and rm asks before it acts on one', async ({ stepwatch }) => {
  const ids = await addAndDelete(stepwatch, sweepOf(3))
  const where = ['--where', 'lr>2e-4', '--where', 'gpt']
  await Promise.all(
    ['a', 'b'].map((tag) => stepwatch.json('edit', ...where, '--tag', tag, '--fact', 'params=1M')),
  )
  const [tagged, compared, summaries, found, waited, unasked, empty, none] = await Promise.all([
    stepwatch.json('ls', 'tag:a tag:b params=1M'),
    stepwatch.json('compare', 'gpt-2', ...where),
    stepwatch.json('export', ...where, '--format', 'summary'),
    stepwatch.json('search', 'OUT OF memory'),
    stepwatch.run(['wait', '--where', 'gpt']),
    stepwatch.run(['rm', ...where]),
    stepwatch.run(['rm', '--where', ' ', '--yes']),
    stepwatch.run(['wait', '--where', 'tag:typo']),
  ])
  expect([tagged, compared.contenders, summaries].map(namesOf)).toEqual([
    ['gpt-2', 'gpt-1'],
    ['gpt-2', 'gpt-1'],
    ['gpt-1', 'gpt-2'],
  ])
  expect(found).toMatchObject([
    { name: 'gpt-0', count: 1, lines: [{ line: 127, text: 'RuntimeError: CUDA out of memory.' }] },
  ])
  expect([waited, unasked, empty, none].map(({ status }) => status)).toEqual([1, 2, 2, 1])
  expect(unasked.stderr).toMatch(/gpt-1[^]*gpt-2[^]*add --yes/)

  for (const [answer, status] of [
    ['no', 1],
    ['yes', 0],
  ]) {
    const asking = stepwatchOnTerminal(stepwatch, ['rm', ...where, '--trash'])
    await asking.shows('Move 2 runs to the Trash?')
    asking.terminal.write(`${answer}\r`)
    expect(await asking.ended).toBe(status)
  }
  expect(namesOf(await stepwatch.json('restore', 'gpt-1'))).toEqual(['gpt-1'])
  expect(await stepwatch.json('rm', '--where', 'state:failed', '--yes')).toEqual({
    removed: [ids['gpt-0']],
  })
  expect([await stepwatch.json('ls'), await stepwatch.json('restore')].map(namesOf)).toEqual([
    ['gpt-1'],
    ['gpt-2'],
  ])
})

test('wait --until lets a script act mid-run, and cancel takes a filter', async ({ stepwatch }) => {
  const script = `printf '${stepLines(1, 5)}'; echo ready; ${untilFile('more')}; echo step 6 loss 0.1 val_loss 0.5; ${untilFile('never')}`
  const [run] = await Promise.all(
    ['doomed', 'spared'].map((tag) => stepwatch.detach(script, '--tag', tag)),
  )
  const waiting = stepwatch.start(['wait', run.id, '--until', 'step>=6 val_loss<1', '--json'])
  await waiting.prints('Waiting for it to be logged')
  expect(
    (await stepwatch.run(['wait', run.id, '--until', 'step>=6', '--timeout', '0'])).status,
  ).toBe(124)
  stepwatch.write('more', '')
  const { status, stdout } = await waiting.ended
  expect([status, JSON.parse(stdout)]).toMatchObject([0, { state: 'running', step: 6 }])

  expect(await stepwatch.json('cancel', '--where', 'tag:doomed', '--yes')).toMatchObject([
    { id: run.id, state: 'cancelled' },
  ])
  const [late, live] = await Promise.all([
    stepwatch.run(['wait', run.id, '--until', 'step>=7']),
    stepwatch.json('ls', 'is:live'),
  ])
  expect([late.status, live]).toMatchObject([1, [{ tags: ['spared'] }]])
})

test('runs are joined and split, and their logs are read otherwise on request', async ({
  stepwatch,
}) => {
  const withDice = (from, to) =>
    stepLines(from, to).replace(/\n/g, (_, at) => `\nDice after 3 scans: 0.${at}\n`)
  await addAndDelete(stepwatch, { first: withDice(1, 20), second: stepLines(16, 30) })
  expect(await stepwatch.json('join', 'second', 'first')).toMatchObject([
    { name: 'second', attempts: 2 },
  ])
  expect(namesOf(await stepwatch.json('split', 'second', '1'))).toEqual(['second', 'first'])

  const [{ kinds }] = await stepwatch.json('corrections show', 'first')
  const place = `${kinds.find(({ template }) => template.startsWith('step')).id}:1`
  await stepwatch.json('corrections add', 'first', place, 'metric', '--name', 'nll')
  await stepwatch.json('patterns add', 'first', 'dice', 'after {} scans: {value}')
  await stepwatch.json('expressions add', 'first', 'twice', '2 * nll')
  await stepwatch.json('edit', 'first', '--role', 'nll=eval_loss')
  expect(
    await stepwatch.json('show', 'first', '--fields', 'best.eval_loss,twice,series.dice.count'),
  ).toEqual({
    'best.eval_loss': 0.05,
    twice: 0.1,
    'series.dice.count': 20,
  })
  const { stdout } = await stepwatch.run(['corrections', 'rm', place, '--run', 'first'])
  expect(stdout).toMatch(/New series: loss\. Gone: nll/)
})

test('on a terminal, ls has sparklines and show --watch draws in place until the end', async ({
  stepwatch,
}) => {
  const log = stepwatch.write(
    'lines',
    stepLines(1, 12, (step) => 13 - step),
  )
  await stepwatch.detach(`cat lines; echo ready; ${untilFile('end')}; tail -n 1 lines`)
  const [list, view] = [['ls'], ['show', 'last', '--watch']].map((words) =>
    stepwatchOnTerminal(stepwatch, words),
  )
  await list.shows('█▇▇▆▅▅▄▄▃▂▂▁')
  await view.shows('ready')
  expect(view.screen()).toMatch(/loss 1 [^]* 12 ┤[⠁-⣿]/)
  appendFileSync(log, 'step 13 loss 0.5\n')
  stepwatch.write('end', '')
  expect(await view.ended).toBe(0)
  const last = view.screen().split('\x1b[H').at(-1)
  expect(last).toMatch(/Succeeded[^]*0\.5 ┤[^]*step 13 loss 0\.5/)
  expect(last.split('\n').length).toBeLessThanOrEqual(33)
})
