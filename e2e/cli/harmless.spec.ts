// A wrapped command gets what the bare one would: its signals, its limits and its environment.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { constants } from 'node:os'
import { BIN, expect, test, untilFile } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'

test.skip(process.platform !== 'linux', 'Real-time signals, /proc and prlimit are Linux only')

const NAMES = 'HUP INT QUIT TERM USR1 ALRM VTALRM PROF XCPU PWR IO URG ABRT SYS STKFLT'.split(' ')
const SIGNALS = [...NAMES.map((name) => constants.signals[`SIG${name}`]), 34, 35, 49, 64]
/** Prints each signal that it gets, and ends on SIGUSR2. It has no child that a signal could kill. */
const LISTENER = `
  for n in ${SIGNALS.join(' ')}; do trap "echo got $n." $n; done
  trap 'exit 0' USR2
  mkfifo idle; exec 5<>idle
  echo ready
  while :; do read -r line <&5; done`

const childrenOf = (pid) =>
  execFileSync('ps', ['-o', 'pid=', '--ppid', String(pid)], { encoding: 'utf8' })
    .trim()
    .split(/\s+/)
    .map(Number)

const STARTS = {
  'with no terminal': (stepwatch, words) => stepwatch.start(['run', ...words]),
  'on a terminal': (stepwatch, words) => stepwatchOnTerminal(stepwatch, ['run', ...words]),
  detached: (stepwatch, words) => stepwatch.start(['run', '--detach', ...words]),
}

async function startScript(stepwatch, start, script) {
  start(stepwatch, ['--', 'sh', '-c', script])
  await expect.poll(() => stepwatch.json('ls')).toHaveLength(1)
  const run = await stepwatch.json('show', 'last')
  await expect.poll(() => stepwatch.log(run)).toContain('ready')
  return { run, ...stepwatch.processes(run) }
}

for (const [where, start] of Object.entries(STARTS)) {
  for (const whom of ['the wrapper', 'every process']) {
    test(`${where}, each signal to ${whom} arrives once`, async ({ stepwatch }) => {
      const { run, wrapper } = await startScript(stepwatch, start, LISTENER)
      // Once the helper that records the run has gone, the command and the witness are left.
      await expect.poll(() => childrenOf(wrapper.pid)).toHaveLength(2)
      const pids = [wrapper.pid, ...(whom === 'every process' ? childrenOf(wrapper.pid) : [])]
      const got = () => stepwatch.log(run).match(/got \d+\./g) ?? []
      for (const signal of SIGNALS) for (const pid of pids) process.kill(pid, signal)
      await expect.poll(() => got().length).toBeGreaterThanOrEqual(SIGNALS.length)
      // The wrapper handles its signals in order, so a duplicate would come before this one.
      process.kill(wrapper.pid, 'SIGUSR2')
      expect((await stepwatch.json('wait', run.id)).exitStatus).toBe(0)
      expect(got().sort()).toEqual(SIGNALS.map((signal) => `got ${signal}.`).sort())
    })
  }

  test(`${where}, death by a real-time signal is a failure`, async ({ stepwatch }) => {
    const { run, child } = await startScript(stepwatch, start, 'echo ready; exec sleep 60')
    process.kill(child.pid, 36)
    expect(await stepwatch.json('wait', run.id)).toMatchObject({
      state: 'failed',
      exitStatus: 164,
      cause: 'Killed by SIGRTMIN+2',
    })
  })
}

test('a command that is told of a resize finds the new size', async ({ stepwatch }) => {
  stepwatch.write(
    'trainer.sh',
    `trap 'stty size <&1 >>sizes' WINCH; mkfifo idle; echo ready; while :; do read -r line <>idle; done`,
  )
  const words = ['run', '--', 'sh', '-c', 'sh trainer.sh; true']
  const { terminal, shows, ended } = stepwatchOnTerminal(stepwatch, words)
  await shows('ready')
  // The trainer hears of it first, however busy the machine is.
  terminal.kill('SIGSTOP')
  terminal.resize(90, 20)
  const sizes = () => readFileSync(stepwatch.write('sizes', '', { flag: 'a' }), 'utf8')
  await expect.poll(sizes).toBe('33 111\n')
  terminal.kill('SIGCONT')
  await expect.poll(sizes).toMatch(/20 90\n$/)
  terminal.write('\x03')
  await ended
})

test('a child that prints while its launcher ends loses nothing', async ({ stepwatch }) => {
  const trainer = `i=0; until [ -e go ]; do i=$((i + 1)); echo $i; done; echo last $i`
  const run = stepwatch.start(['run', '--', 'sh', '-c', `(${trainer}) &`])
  await expect.poll(() => run.child.exitCode).toBe(0)
  stepwatch.write('go', '')
  const { stdout } = await run.ended
  const lines = stdout.trimEnd().split('\n')
  expect(lines.pop()).toBe(`last ${lines.length}`)
  expect(lines.find((line, index) => line !== String(index + 1))).toBeUndefined()
  expect(stepwatch.log(await stepwatch.json('show', 'last')) === stdout).toBe(true)
})

/** Runs a line of bash, in which `stepwatch` is the installed command. */
const inBash = (stepwatch, line) =>
  stepwatch.launch('bash', ['-c', `stepwatch() { "${BIN}" "$@"; }; ${line}`]).ended

for (const option of ['', '--detach']) {
  test(`run ${option} keeps the caller's limit, NODE_OPTIONS and functions`, async ({
    stepwatch,
  }) => {
    stepwatch.write('work/hook.js', `console.log('hooked')`)
    const command = `ulimit -Sn; "${process.execPath}" -e 0; module; env | grep -c STEPWATCH_CALLER; true`
    stepwatch.write('work/train.sh', command)
    const { stderr } = await inBash(
      stepwatch,
      `ulimit -Sn 321; module() { echo loaded; }; export -f module
      NODE_OPTIONS='--require ./hook.js' stepwatch run ${option} --cwd work -- bash train.sh`,
    )
    expect(stderr).toBe('')
    expect(stepwatch.log(await stepwatch.json('wait', 'last'))).toBe('321\nhooked\nloaded\n0\n')
  })
}

test('a hang-up that was ignored before an exec stays ignored', async ({ stepwatch }) => {
  const script = `echo ready; ${untilFile('never')}`
  const run = stepwatch.launch('sh', [
    '-c',
    `trap '' HUP; exec "$0" run -- sh -c "$1"`,
    BIN,
    script,
  ])
  await run.prints('ready')
  run.child.kill('SIGHUP')
  run.child.kill('SIGTERM')
  expect((await run.ended).status).toBe(143)
})

test('what is not UTF-8 is refused or reported, and never altered in silence', async ({
  stepwatch,
}) => {
  const refusal = { status: 2, stdout: '', stderr: expect.stringContaining('is not UTF-8') }
  expect(await inBash(stepwatch, `stepwatch run -- echo $'caf\\xe9'`)).toEqual(refusal)
  const inFolder = `mkdir $'\\xe9'; cd $'\\xe9'; stepwatch run -- pwd; s=$?; rmdir "$PWD"; exit $s`
  expect(await inBash(stepwatch, inFolder)).toEqual(refusal)
  expect(await inBash(stepwatch, `DATA=$'\\xe9' stepwatch run -- true`)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('DATA is not UTF-8'),
  })
  await inBash(stepwatch, `stepwatch run -- echo 'é \uFFFD' >out`)
  expect(readFileSync(stepwatch.path('out'), 'utf8')).toBe('é \uFFFD\n')
})
