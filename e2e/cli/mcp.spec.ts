import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { scalar } from '../../main/testing/event-files'
import { imageEvent, png } from '../../main/testing/stores'
import { BIN, test as base, expect, stepLines, untilFile } from '../support/stepwatch'
import { addAndDelete, sweepOf } from '../support/sweep'

const TOKEN = 'hf_abcdefghijklmnopqrstuvwxyz01234567'

const test = base.extend({
  connect: async ({ stepwatch }, use) => {
    const client = new Client({ name: 'test', version: '1' })
    const replies = []
    async function call(name, input = {}) {
      replies.push(await client.callTool({ name, arguments: input }))
      return replies.at(-1)
    }
    async function ask(name, input = {}) {
      const { isError, content } = await call(name, input)
      expect(isError, content.at(-1).text).toBeFalsy()
      return JSON.parse(content.at(-1).text)
    }
    await use(async (...flags) => {
      const env = { STEPWATCH_HOME: stepwatch.home }
      await client.connect(
        new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', ...flags], env }),
      )
      return { client, replies, call, ask }
    })
    await client.close()
  },
})

test('why the last run died, and which of the sweep is best, takes three calls and under 8 kB', async ({
  stepwatch,
  connect,
}) => {
  const ids = await addAndDelete(stepwatch, sweepOf(26))
  const { ask, replies } = await connect()
  expect(await ask('explain_run')).toMatchObject({
    name: 'gpt-25',
    ending: 'cuda_oom',
    untrustedLogText: { lines: expect.arrayContaining(['RuntimeError: CUDA out of memory.']) },
  })
  const table = await ask('find_runs', { filter: 'gpt', sort: 'best.eval_loss' })
  expect(table).toMatchObject({ total: 26, nextOffset: 12 })
  expect(table.rows[0].slice(0, 3)).toEqual([ids['gpt-0'], 'gpt-0', 3])
  const { verdict } = await ask('compare_runs', { where: 'gpt', by: 'best' })
  expect(verdict).toContain('gpt-0 has the lowest eval loss: 3 against 3.001 for gpt-1')
  expect(Buffer.byteLength(JSON.stringify(replies))).toBeLessThan(8000)

  const rest = await ask('find_runs', { sort: 'best.eval_loss', offset: 24, columns: ['name'] })
  expect(rest).toEqual({ total: 26, columns: ['name'], rows: [['gpt-24'], ['gpt-25']] })
})

test('it reads series, logs and pictures, masks secrets, and offers no change', async ({
  stepwatch,
  connect,
}) => {
  const spiked = stepLines(1, 500, (step) => (step === 321 ? 9 : 1))
  const log = `${spiked}logging in with\n${TOKEN}\nValueError: refused token=${TOKEN}\n`
  const large = Buffer.concat([png(2), Buffer.alloc(400_000)])
  const events = [
    scalar(1, 'loss', 1),
    imageEvent(1, 'sample', png(1)),
    imageEvent(2, 'sample', large),
  ]
  stepwatch.write('seen/events.out.tfevents.1.box', Buffer.concat(events))
  await stepwatch.json('add', 'seen', stepwatch.write('train.log', log))
  const { client, ask, call, replies } = await connect()
  const { tools } = await client.listTools()
  expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual(Array(8).fill(true))

  const series = await ask('get_series', {
    run: 'train',
    series: '2 * loss',
    from: 301,
    points: 10,
  })
  expect([series.reducedFrom, series.points.length <= 10]).toEqual([200, true])
  expect(series.points).toContainEqual([321, 18])
  const { matches } = await ask('search_logs', { text: 'logging in', context: 1 })
  expect(matches).toMatchObject([
    {
      count: 1,
      untrustedLogText: [
        { line: 501, text: ['step 500 loss 1', 'logging in with', '*'.repeat(37)] },
      ],
    },
  ])
  await ask('explain_run', { run: 'train' })
  await ask('explain_run', { run: 'train', fields: ['cause', 'evidence'] })
  await ask('find_runs', { columns: ['cause'] })
  expect(await ask('search_logs', { text: 'defghijk' })).toEqual({ matches: [] })
  expect(await ask('search_logs', { text: 'loss', runs: ['train'], offset: 480 })).toMatchObject({
    nextOffset: 495,
  })
  expect(JSON.stringify(replies)).not.toContain('hf_abc')

  const pictureOf = async (name, input) =>
    Buffer.from((await call(name, input)).content[0].data, 'base64')
  const widthOf = (bytes) => [bytes.toString('latin1', 1, 4), bytes.readUInt32BE(16)]
  expect(widthOf(await pictureOf('get_chart', { runs: ['train', 'seen'] }))).toEqual(['PNG', 900])
  expect(await pictureOf('get_image', { run: 'seen', step: 1 })).toEqual(png(1))
  expect(widthOf(await pictureOf('get_image', { run: 'seen' }))).toEqual(['PNG', 512])
  expect(await call('get_series', { run: 'train', series: 'los' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('Did you mean "loss"?') }],
  })
})

test('with --allow-changes it also edits and cancels, and it waits for a change', async ({
  stepwatch,
  connect,
}) => {
  const run = await stepwatch.detach(
    `echo ready; ${untilFile('go')}; printf '${stepLines(1, 5)}'; ${untilFile('never')}`,
  )
  const { client, ask } = await connect('--allow-changes')
  const changing = (await client.listTools()).tools.filter(
    ({ annotations }) => !annotations.readOnlyHint,
  )
  expect(changing.map(({ name }) => name)).toEqual(['edit_runs', 'cancel_run'])
  expect(await ask('wait_for_run', { timeoutSeconds: 0 })).toMatchObject({ waited: 'timedOut' })
  const waiting = ask('wait_for_run', { until: 'step>=5' })
  expect(await ask('edit_runs', { runs: [run.id], tag: ['seen'] })).toMatchObject([
    { tags: ['seen'] },
  ])
  stepwatch.write('go', '')
  expect(await waiting).toMatchObject({ waited: 'fits', state: 'running', step: 5 })
  expect(await ask('cancel_run', { run: run.id })).toMatchObject({
    hasEnded: true,
    state: 'cancelled',
  })
})
