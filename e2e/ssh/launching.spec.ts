import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { apiOf } from '../support/api'
import { connectBox, test, TRANSPORTS } from '../support/ssh-server'
import { expect, isRunning, untilFile } from '../support/stepwatch'

const onBox = (script, ...options) => ['run', '--host', 'box', ...options, '--', 'sh', '-c', script]
const detach = async (stepwatch, script) =>
  JSON.parse((await stepwatch.run(onBox(script, '--detach', '--json'))).stdout)

for (const transport of TRANSPORTS) {
  test.describe(transport, () => {
    test('a launched run is followed to its exit status', async ({ stepwatch, box }) => {
      await connectBox(stepwatch, box, transport)
      const result = await stepwatch.run(
        onBox('echo step 1 loss 2; echo step 2 loss 1 >&2; exit 3'),
      )
      expect(result).toEqual({ status: 3, stdout: 'step 1 loss 2\nstep 2 loss 1\n', stderr: '' })
      expect(await stepwatch.json('show', 'last')).toMatchObject({
        host: 'box',
        state: 'failed',
        exitStatus: 3,
        step: 2,
        launch: { cwd: box.home },
      })
      expect((await stepwatch.run(['run', '--host', 'box', '--', 'no-such-trainer'])).status).toBe(
        127,
      )
    })

    test('with nobody connected, a run still gets its status, marks and samples', async ({
      stepwatch,
      box,
    }) => {
      await connectBox(stepwatch, box, transport)
      const run = await detach(
        stepwatch,
        `echo step 1 loss 2; ${untilFile('go')}; echo step 2 loss 1; exit 4`,
      )
      const file = (name) =>
        existsSync(join(run.source.path, name))
          ? readFileSync(join(run.source.path, name), 'utf8')
          : ''
      await expect.poll(() => file('samples.jsonl').split('\n').length).toBeGreaterThan(2)
      box.write('go', '')
      await expect.poll(() => file('exit.json')).toContain('status')

      const { exitStatus, system, timeIsApproximate } = await stepwatch.json('show', run.id)
      expect([exitStatus, timeIsApproximate, system.map(({ key }) => key)]).toEqual([
        4,
        false,
        ['system/cpu', 'system/memory', 'system/disk_free', 'system/disk_total'],
      ])
      const [[first], [second]] = (await stepwatch.json('series', run.id, 'loss', '--x', 'time'))
        .points
      expect(second - first).toBeGreaterThan(1)
    })

    test('stop asks first, and then kills the whole group', async ({ stepwatch, box }) => {
      await connectBox(stepwatch, box, transport)
      const run = await detach(
        stepwatch,
        `(trap '' TERM; echo ready; ${untilFile('never')}) & echo $! > worker; trap 'echo saved; exit' TERM; wait`,
      )
      await expect.poll(() => stepwatch.log(run)).toContain('ready')
      expect((await stepwatch.json('cancel', run.id, '--timeout', '1')).state).toBe('cancelled')
      expect(stepwatch.log(run)).toContain('saved')
      expect(isRunning(Number(readFileSync(join(box.home, 'worker'))))).toBe(false)
    })

    test('a run that prints through 10 cuts of the link loses and doubles no point', async ({
      stepwatch,
      box,
    }) => {
      test.setTimeout(240_000)
      await connectBox(stepwatch, box, transport, {
        client: 'ServerAliveInterval 1\nServerAliveCountMax 2',
      })
      const ask = apiOf((await stepwatch.serve()).url)
      const script =
        'i=0; while [ ! -e enough ] && [ -d "$PWD" ]; do i=$((i + 1)); printf "step $i loss"; sleep 0.01; echo " 0.$i"; done'
      const run = await ask('runs.start', { host: 'box', command: ['sh', '-c', script] })
      const seen = new Set()
      const step = async () => {
        const now = await ask('runs.get', { run: run.id })
        seen.add(`${now.state}${now.offline ? ' offline' : ''}`)
        return now.step
      }

      const cuts = fc.sample(fc.noBias(fc.nat(1500)), { seed: 6, numRuns: 10 })
      for (const [index, bytes] of cuts.entries()) {
        // Each cut comes after a seeded amount of traffic, so in a handshake, a poll or a read.
        const [connections, sent] = [box.wire.connections, box.wire.bytesToClient]
        await expect
          .poll(() => box.wire.bytesToClient, { intervals: [5] })
          .toBeGreaterThan(sent + 3000 + bytes * Number(index % 2 === 0))
        if (index % 5 === 0)
          await expect.poll(step, { intervals: [50] }).toBeGreaterThan((await step()) ?? 0)
        box.wire.cut({ silently: index % 5 === 0 })
        await expect
          .poll(async () => (await step(), box.wire.connections), { intervals: [20] })
          .toBeGreaterThan(connections)
      }
      box.write('enough', '')
      await expect
        .poll(async () => (await ask('runs.get', { run: run.id })).state)
        .toBe('succeeded')

      const printed = [...stepwatch.log(run).matchAll(/step (\d+) loss (.*)/g)].map(
        ([, at, loss]) => [Number(at), Number(loss)],
      )
      expect((await ask('series.points', { run: run.id, key: 'loss' })).points).toEqual(printed)
      expect([...seen].sort()).toEqual(['running', 'running offline'])
    })
  })
}

const SHELLS = [
  { shell: '/bin/bash', startUp: '.bashrc', setup: 'export STAGE=set' },
  { shell: '/bin/dash', startUp: '.profile', setup: 'export STAGE=set' },
  { shell: '/usr/bin/tcsh', startUp: '.tcshrc', setup: 'setenv STAGE set' },
  { shell: '/usr/bin/fish', startUp: '.config/fish/config.fish', setup: 'set -x STAGE set' },
]

for (const [index, { shell, startUp, setup }] of SHELLS.entries()) {
  test(`under ${shell}, any valid set-up line works, and one that exits is a failure`, async ({
    stepwatch,
    box,
  }) => {
    await connectBox(stepwatch, box, 'builtin', { shell })
    const after = (line) => stepwatch.run(onBox('echo "<$STAGE>"', '--setup', line))
    const [commented, several, exited, failed] = await Promise.all(
      [`${setup} # it's mine`, `sleep 1 &\n${setup};`, 'exit 0', `false # no\n${setup}`].map(after),
    )
    for (const result of [commented, several])
      expect(result).toEqual({ status: 0, stdout: '<set>\n', stderr: '' })
    for (const result of [exited, failed])
      expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('not started') })
  })

  test(`under a talkative ${shell}, paths and arguments stay data`, async ({ stepwatch, box }) => {
    box.write(startUp, "printf 'Welcome, no newline'\n")
    await connectBox(stepwatch, box, TRANSPORTS[index % 2], { shell })
    const folder = `-my "work" $(touch ran)\nit's!`
    const words = [
      'two words',
      `it's "quoted"`,
      '$(touch ran) `touch ran` $HOME !!',
      'a\nb\\',
      '--flag',
      '*',
      '',
    ]
    box.write(`${folder}/show`, '#!/bin/sh\nprintf "<%s>" "$STAGE" "${PWD##*/}" "$@"', {
      mode: 0o755,
    })
    const result = await stepwatch.run([
      'run',
      '--host',
      'box',
      `--cwd=${folder}`,
      '--setup',
      setup,
      '--',
      './show',
      ...words,
    ])
    expect(result).toEqual({
      status: 0,
      stderr: '',
      stdout: ['set', folder, ...words].map((word) => `<${word}>`).join(''),
    })
    expect(
      readdirSync(box.home, { recursive: true }).filter(
        (name) => name.endsWith('/ran') || name === 'ran',
      ),
    ).toEqual([])
  })
}

test("a set-up line has bash's interactive functions, and one that fails says so", async ({
  stepwatch,
  box,
}) => {
  box.write('.profile', '. ~/.bashrc')
  box.write(
    '.bashrc',
    'case $- in *i*) ;; *) return ;; esac\nconda() { [ "$2" = lab ] && export ENV_NAME=$2 || { echo "no environment $2"; false; }; }',
  )
  await connectBox(stepwatch, box, 'builtin', { shell: '/bin/bash' })
  expect(
    (await stepwatch.run(onBox('echo $ENV_NAME', '--setup', 'conda activate lab'))).stdout,
  ).toBe('lab\n')
  expect(
    await stepwatch.run(onBox('echo started', '--setup', 'conda activate nope')),
  ).toMatchObject({ status: 1, stdout: expect.stringMatching(/^no environment nope\n/) })
  expect(await stepwatch.json('show', 'last')).toMatchObject({
    state: 'failed',
    cause: expect.stringContaining('set-up line failed'),
  })
})

test('secrets reach the remote command, and no file there or here', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'builtin')
  const ask = apiOf((await stepwatch.serve()).url)
  const command = [
    'sh',
    '-c',
    '[ "$2" = "$HF_TOKEN" ] && ! env | grep STEPWATCH_[BCS]',
    'sh',
    '--api_key',
    'swordfish',
  ]
  const { id } = await ask('runs.start', { host: 'box', command, env: { HF_TOKEN: 'swordfish' } })
  expect((await stepwatch.json('wait', id)).exitStatus).toBe(0)
  const files = readdirSync(stepwatch.folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  )
  expect(
    files.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('swordfish')),
  ).toEqual([])
})

test('Ctrl-C stops a remote run that is being watched', async ({ stepwatch, box }) => {
  await connectBox(stepwatch, box, 'system')
  const watching = stepwatch.start(onBox(`echo ready; ${untilFile('never')}`))
  await watching.prints('ready')
  watching.child.kill('SIGINT')
  expect((await watching.ended).status).toBe(143)
  expect((await stepwatch.json('show', 'last')).state).toBe('cancelled')
})

test('a run whose stop request cannot be written is killed in time, and cancelled', async ({
  stepwatch,
  box,
}) => {
  await connectBox(stepwatch, box, 'builtin')
  const run = await detach(stepwatch, `trap '' TERM; echo ready; ${untilFile('never')}`)
  await expect.poll(() => stepwatch.log(run)).toContain('ready')
  // Unlike a folder's mode, this stops root too.
  symlinkSync('nowhere/request', join(run.source.path, 'stop.request'))
  expect((await stepwatch.json('cancel', run.id, '--timeout', '1')).state).toBe('cancelled')
})

test('output that the host cannot write is counted and reported', async ({ stepwatch, box }) => {
  box.write('.bashrc', 'ulimit -f 64')
  await connectBox(stepwatch, box, 'builtin', { shell: '/bin/bash' })
  expect(await stepwatch.run(onBox('yes | head -c 500000'))).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('of output could not be written'),
  })
  const { source } = await stepwatch.json('show', 'last')
  const { lostBytes } = JSON.parse(readFileSync(join(source.path, 'exit.json'), 'utf8'))
  expect(lostBytes).toBe(500_000 - 64 * 1024)
})
