import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { BIN, expect, isRunning, test, untilFile } from '../support/stepwatch'
import { onTerminal, stepwatchOnTerminal } from '../support/terminal'

const shell = (script, ...options) => ['run', ...options, '--', 'sh', '-c', script]
const RUN = `"${process.execPath}" "${BIN}" run`
const IS_LINUX = process.platform === 'linux'

/** Counts the signal named in its argument, and on SIGUSR2 exits with 40 plus that count. */
const SIGNAL_COUNTER = `
  let count = 0
  process.on(process.argv[2], () => console.log('caught', String(++count)))
  process.on('SIGUSR2', () => process.exit(40 + count))
  require('fs').writeFileSync('wrapper', String(process.ppid))
  console.log('ready')
  setInterval(() => {}, 1000)`

const pidIn = (stepwatch, name) => Number(readFileSync(stepwatch.path(name), 'utf8'))

test('stdin, stdout and stderr behave as with the bare command', async ({ stepwatch }) => {
  const script = String.raw`read name; printf 'out %s\r\n\377\000' "$name"; echo err > /dev/stderr; echo again > /dev/stdout`
  const result = await stepwatch.run(shell(script), { input: 'typed\n', encoding: 'latin1' })
  expect(result).toEqual({ status: 0, stdout: 'out typed\r\n\xff\0again\n', stderr: 'err\n' })
  expect((await stepwatch.json('logs', 'last')).lines.join()).toContain('out typed')
})

test('a large output arrives whole, in the log too', async ({ stepwatch }) => {
  const { stdout } = await stepwatch.run(['run', '--', 'seq', '400000'])
  expect(stdout).toBe(execFileSync('seq', ['400000'], { encoding: 'utf8', maxBuffer: 1e8 }))
  expect(stepwatch.log(await stepwatch.json('show', 'last'))).toBe(stdout)
})

for (const [command, status, state, ending] of [
  [['true'], 0, 'succeeded', 'completed'],
  [['sh', '-c', 'exit 3'], 3, 'failed', 'exception'],
  [['sh', '-c', 'kill -9 $$'], 137, 'failed', 'killed'],
  [['no-such-trainer'], 127, 'failed', 'exception'],
  [['./not-executable'], 126, 'failed', 'exception'],
  [['sh', '-c', 'echo "Error during training: no frames"'], 0, 'failed', 'exception'],
]) {
  test(`${command.join(' ')} exits with ${status}, and is ${state}`, async ({ stepwatch }) => {
    stepwatch.write('not-executable', 'true')
    expect((await stepwatch.run(['run', '--', ...command])).status).toBe(status)
    expect(await stepwatch.json('show', 'last')).toMatchObject({
      exitStatus: status,
      state,
      ending,
    })
  })
}

for (const signal of ['TERM', 'HUP', 'QUIT', 'INT']) {
  test(`SIG${signal} is forwarded, and the command ends first`, async ({ stepwatch }) => {
    const run = stepwatch.start(
      shell(
        `trap 'echo caught; ${untilFile('go')}; exit 7' ${signal}; echo ready; ${untilFile('never')}`,
      ),
    )
    await run.prints('ready')
    run.child.kill(`SIG${signal}`)
    await run.prints('caught')
    expect((await stepwatch.json('show', 'last')).state).toBe('running')
    expect(run.child.exitCode).toBeNull()
    stepwatch.write('go', '')
    expect((await run.ended).status).toBe(7)
  })
}

test('under nohup, a hang-up does not reach the command', async ({ stepwatch }) => {
  const run = stepwatch.start(shell(`echo ready; ${untilFile('go')}`), {
    env: { _: '/usr/bin/nohup' },
  })
  await run.prints('ready')
  run.child.kill('SIGHUP')
  expect((await stepwatch.json('show', 'last')).state).toBe('running')
  stepwatch.write('go', '')
  expect((await run.ended).status).toBe(0)
})

test('a reader that leaves breaks the pipe, as it would without Stepwatch', async ({
  stepwatch,
}) => {
  const { stdout } = await stepwatch.launch('sh', [
    '-c',
    `"${process.execPath}" "${BIN}" run -- yes | head -n 1`,
  ]).ended
  expect(stdout).toBe('y\n')
  expect((await stepwatch.json('show', 'last')).exitStatus).toBe(141)
})

test('a child that outlives the command can still print', async ({ stepwatch }) => {
  const run = stepwatch.start(shell(`(${untilFile('go')}; echo late) & echo early`))
  await expect.poll(() => run.child.exitCode).toBe(0)
  stepwatch.write('go', '')
  expect((await run.ended).stdout).toBe('early\nlate\n')
})

test('on a terminal the command has one, of the same size, and reads the keyboard', async ({
  stepwatch,
}) => {
  const script = [
    '[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && stty size <&1; read a',
    'until [ "$(stty size <&2)" != "33 111" ]; do sleep 0.05; done; stty size <&1',
    String.raw`read b < /dev/tty; printf '\033[31m%s\033[0m\n' "$a$b"`,
  ]
  const { terminal, shows, ended } = stepwatchOnTerminal(stepwatch, shell(script.join('; ')))
  await shows('33 111\r\n')
  terminal.resize(90, 20)
  terminal.write('one\r')
  await shows('20 90\r\n')
  terminal.write('two\r')
  await shows('\x1b[31monetwo\x1b[0m\r\n')
  expect(await ended).toBe(0)
})

test('on a terminal, a redirected stream stays redirected', async ({ stepwatch }) => {
  const line = `"${process.execPath}" "${BIN}" run -- sh -c '[ -t 1 ] || echo piped; [ -t 2 ] && echo terminal >&2' > out.txt`
  const { shows, ended, screen } = onTerminal(stepwatch, 'sh', ['-c', line])
  await shows('terminal')
  await ended
  expect(screen()).not.toContain('piped')
  expect(readFileSync(stepwatch.path('out.txt'), 'utf8')).toBe('piped\n')
})

for (const [what, signal, sendTo] of [
  ['Ctrl-C', 'SIGINT', (terminal) => terminal.write('\x03')],
  ['Ctrl-\\', 'SIGQUIT', (terminal) => terminal.write('\x1c')],
  ['SIGTERM to the job', 'SIGTERM', (terminal) => process.kill(-terminal.pid, 'SIGTERM')],
  ['SIGTERM to Stepwatch alone', 'SIGTERM', (terminal) => terminal.kill('SIGTERM')],
  ['SIGINT to Stepwatch alone', 'SIGINT', (terminal) => terminal.kill('SIGINT')],
]) {
  test(`on a terminal, ${what} reaches the command once`, async ({ stepwatch }) => {
    stepwatch.write('trainer.js', SIGNAL_COUNTER)
    const words = ['run', '--', process.execPath, 'trainer.js', signal]
    const { terminal, shows, ended } = stepwatchOnTerminal(stepwatch, words)
    await shows('ready')
    for (const count of [1, 2, 3]) {
      sendTo(terminal)
      await shows(`caught ${count}`)
    }
    // The wrapper handles its signals in order, so a duplicate would come before this one.
    terminal.kill('SIGUSR2')
    expect(await ended).toBe(43)
  })
}

for (const name of ['HUP', 'INT']) {
  test(`SIG${name} that a calling script ignores stays ignored`, async ({ stepwatch }) => {
    test.skip(!IS_LINUX, 'Only Linux shows what the parent ignores')
    stepwatch.write('trainer.js', SIGNAL_COUNTER)
    const script = `trap '' ${name}; ${RUN} -- "${process.execPath}" trainer.js SIG${name}; exit $?`
    const { terminal, shows, ended } = onTerminal(stepwatch, 'sh', ['-c', script])
    await shows('ready')
    process.kill(-terminal.pid, `SIG${name}`)
    process.kill(pidIn(stepwatch, 'wrapper'), 'SIGUSR2')
    expect(await ended).toBe(40)
  })
}

test('Ctrl-C works under a caller that ignores it only for itself', async ({ stepwatch }) => {
  // awk calls C's system(), which ignores SIGINT while it waits.
  stepwatch.write('job.sh', `exec ${RUN} -- sh -c 'echo ready; ${untilFile('never')}'`)
  const program = 'BEGIN { system("exec sh job.sh") }'
  const { terminal, shows, ended } = onTerminal(stepwatch, 'awk', [program])
  await shows('ready')
  terminal.write('\x03')
  await ended
  expect((await stepwatch.json('show', 'last')).exitStatus).toBe(130)
})

test('Ctrl-C ends a shell loop around Stepwatch', async ({ stepwatch }) => {
  stepwatch.write('train.sh', `echo "seed $1"; [ $1 = 2 ] || ${untilFile('never')}`)
  const loop = `for seed in 1 2; do ${RUN} -- sh train.sh $seed; done`
  const { terminal, shows, ended } = onTerminal(stepwatch, 'bash', ['-c', loop])
  await shows('seed 1')
  terminal.write('\x03')
  await ended
  expect(await stepwatch.json('ls')).toMatchObject([{ state: 'cancelled', exitStatus: 130 }])
})

test('with no terminal, a signal reaches the trainer under a script', async ({ stepwatch }) => {
  stepwatch.write('trainer.sh', `echo $$ > trainer; echo ready; ${untilFile('never')}`)
  const run = stepwatch.start(shell('sh trainer.sh; true'), { detached: true })
  await run.prints('ready')
  process.kill(-run.child.pid, 'SIGTERM')
  await expect.poll(() => isRunning(pidIn(stepwatch, 'trainer'))).toBe(false)
  expect((await run.ended).status).toBe(143)
})

for (const [what, script] of [
  ['that saves first', `trap 'echo saved; exit' TERM; echo ready; ${untilFile('never')}`],
  ['that insists on the keyboard', `trap '' TERM; echo ready; read answer`],
]) {
  test(`a command ${what} can be cancelled after Ctrl-Z`, async ({ stepwatch }) => {
    stepwatch.write('train.sh', script)
    const { terminal, shows, ended } = onTerminal(stepwatch, 'bash', ['--norc', '+o', 'history'])
    terminal.write(`${RUN} -- sh train.sh\r`)
    await shows('ready')
    terminal.write('\x1a')
    await shows('Stopped')
    const run = await stepwatch.json('cancel', 'last', '--timeout', '2')
    expect(run.state).toBe('cancelled')
    expect(stepwatch.log(run).includes('saved')).toBe(script.includes('saved'))
    await expect.poll(() => isRunning(stepwatch.processes(run).wrapper.pid)).toBe(false)
    terminal.kill('SIGHUP')
    await ended
  })
}

test("the caller's other descriptors reach the command", async ({ stepwatch }) => {
  test.skip(!IS_LINUX, 'Only Linux lists the descriptors')
  const line = `${RUN} -- sh -c 'cat "$0" >&3; echo nine >&9' <(echo three) 3> out.txt 9>&1`
  const result = await stepwatch.launch('bash', ['-c', line]).ended
  expect(result).toEqual({ status: 0, stdout: 'nine\n', stderr: '' })
  expect(readFileSync(stepwatch.path('out.txt'), 'utf8')).toBe('three\n')
})

test('a stdout that cannot be written gives one warning', async ({ stepwatch }) => {
  test.skip(!IS_LINUX, 'Only Linux has /dev/full')
  const { stderr } = await stepwatch.launch('sh', ['-c', `${RUN} -- seq 100000 > /dev/full`]).ended
  expect(stderr.trim().split('\n')).toEqual([expect.stringMatching(/stdout \(ENOSPC/)])
  expect(stepwatch.log(await stepwatch.json('show', 'last'))).toContain('\n100000\n')
})

test('a run on a terminal can be cancelled from elsewhere', async ({ stepwatch }) => {
  const { shows, ended } = stepwatchOnTerminal(
    stepwatch,
    shell(`echo ready; ${untilFile('never')}`),
  )
  await shows('ready')
  expect((await stepwatch.json('cancel', 'last')).state).toBe('cancelled')
  expect(await ended).toBe(143)
})

test('--no-capture hands the command the very same streams', async ({ stepwatch }) => {
  const { stdout } = await stepwatch.run(
    shell('[ -S /dev/fd/1 ] && echo "step 1 loss 2"', '--no-capture'),
  )
  expect(stdout).toBe('step 1 loss 2\n')
  expect(await stepwatch.json('show', 'last')).toMatchObject({ state: 'succeeded', series: [] })
})

test('the command, its flags and its commit are recorded, and its secrets are not', async ({
  stepwatch,
}) => {
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], {
      cwd: stepwatch.folder,
      encoding: 'utf8',
    })
  stepwatch.write('train.sh', '[ "$5" = "$API_KEY" ]')
  git('init', '-q')
  git('add', 'train.sh')
  git('commit', '-qm', 'start')
  stepwatch.write('train.sh', '\n', { flag: 'a' })

  const words = [
    '--tag',
    'sweep',
    '--fact',
    'params=124M',
    '--',
    'sh',
    'train.sh',
    '--lr',
    '3e-4',
    '--fp16',
    '--hub_token',
    'swordfish',
    'optim.beta=0.9',
    '--api_keys',
    'swordfish',
    '--header',
    'X-Api-Key: swordfish',
    '--data',
    'https://swordfish@host/a?sig=swordfish',
    '--num_token',
    '5',
  ]
  expect((await stepwatch.run(['run', ...words], { env: { API_KEY: 'swordfish' } })).status).toBe(0)
  expect(await stepwatch.json('show', 'train')).toMatchObject({
    tags: ['sweep'],
    settings: { lr: 0.0003, fp16: true, 'optim.beta': 0.9, num_token: 5 },
    facts: { params: { value: 124_000_000, source: 'user' } },
    launch: {
      cwd: stepwatch.folder,
      git: { commit: git('rev-parse', 'HEAD').trim(), dirty: true },
    },
  })
  const stored = readdirSync(stepwatch.home, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile(),
  )
  expect(
    stored.filter((file) => readFileSync(join(file.parentPath, file.name)).includes('swordfish')),
  ).toEqual([])
})

test.describe('a catalog that cannot be used gives one warning, and training goes on', () => {
  const TRAIN = shell('echo "step 1 loss 2"; exit 5')
  const expectOneWarning = (result, reason) => {
    expect(result).toMatchObject({ status: 5, stdout: 'step 1 loss 2\n' })
    expect(result.stderr.trim().split('\n')).toEqual([expect.stringMatching(reason)])
  }

  test('locked', async ({ stepwatch }) => {
    await stepwatch.run(['ls'])
    const sqlite = require.resolve(
      Number(process.versions.napi) < 10 ? 'better-sqlite3-node20' : 'better-sqlite3',
    )
    const lock = `const db = require(process.argv[1])(process.argv[2]); db.exec('BEGIN EXCLUSIVE'); console.log('locked'); setInterval(() => db, 1000)`
    const holder = stepwatch.launch(process.execPath, [
      '-e',
      lock,
      sqlite,
      join(stepwatch.home, 'catalog.sqlite'),
    ])
    await holder.prints('locked')
    expectOneWarning(await stepwatch.run(TRAIN), /locked/)
    const detached = await stepwatch.run(shell('echo "step 1 loss 2"', '--detach'))
    expect(detached.stderr.trim().split('\n')).toEqual([expect.stringMatching(/locked/)])
    holder.child.kill()
    await holder.ended
    expect(await stepwatch.points('last', 'loss')).toEqual([[1, 2]])
  })

  test('damaged', async ({ stepwatch }) => {
    const catalog = stepwatch.write('.home/catalog.sqlite', 'not a database'.repeat(100))
    expectOneWarning(await stepwatch.run(TRAIN), /damaged/)
    expect(readFileSync(catalog, 'utf8')).toBe('not a database'.repeat(100))
  })

  test('unwritable', async ({ stepwatch }) => {
    const env = {
      STEPWATCH_HOME: join(stepwatch.write('a-file', ''), 'home'),
      TMPDIR: stepwatch.folder,
    }
    const result = await stepwatch.run(TRAIN, { env })
    expectOneWarning(result, /cannot be written/)
    const [added] = await stepwatch.json('add', /stepwatch add (.*)/.exec(result.stderr)[1])
    expect(added).toMatchObject({ exitStatus: 5, series: [{ key: 'loss' }] })
  })

  test('full', async ({ stepwatch }) => {
    // A limit on file size makes writes fail as a full disk does, without the need to mount one.
    const line = `trap '' XFSZ; ulimit -f 16; exec "${process.execPath}" "${BIN}" run -- seq 100000`
    const { status, stdout, stderr } = await stepwatch.launch('sh', ['-c', line]).ended
    expect([status, stdout.split('\n').length, stderr.trim().split('\n').length]).toEqual([
      0, 100_001, 1,
    ])
    expect(existsSync(stepwatch.home)).toBe(true)
    expect(await stepwatch.json('show', 'last')).toMatchObject({
      state: 'succeeded',
      warnings: [expect.stringContaining('could not be written')],
    })
  })
})
