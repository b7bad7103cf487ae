// Faults of every kind, one on the heels of the other, while sources of every kind grow.
import { setTimeout as pause } from 'node:timers/promises'
import { apiOf } from '../e2e/support/api'
import { connectBox } from '../e2e/support/ssh-server'
import { untilFile } from '../e2e/support/stepwatch'
import { fakeClock, someJump } from './support/fake-clock'
import { expect, test } from './support/fixtures'
import { eventsWithImages, mlflowRun, RotatedLog, wandbRun } from './support/growing'
import { sized } from './support/plan'
import { mountSmallDisk } from './support/small-disk'
import { expectSound } from './support/soundness'

const ROUNDS = sized(1, Number(process.env.STEPWATCH_STRESS_ROUNDS ?? 40))
const FAULTS = sized(25, 250)
const LONGEST_GAP_MS = 120
const DISK_BYTES = 24 * 1024 ** 2

/** It writes a table that nobody names, crashes once, and goes on from its checkpoint. */
const TRAINER = `start=$(cat last.pt 2>/dev/null || echo 0)
[ -e metrics.csv ] || echo step,loss,accuracy >metrics.csv
exec 3>>metrics.csv
for step in $(seq $((start + 1)) $((start + 20))); do
  echo "step $step loss 0.$((100 - step))"
  echo "$step,0.$((100 - step)),0.$((step + 10))" >&3
  sleep 0.1
done
echo $step >last.pt
[ $start != 0 ] || exit 1
${untilFile('../end')}
`

/** `stepwatch serve`, which is started again whenever it has been killed. */
class App {
  private server

  constructor(private readonly stepwatch) {
    this.server = stepwatch.start(['serve'])
  }

  get isUp() {
    return this.server.output.stdout.includes('token=')
  }

  /** Null if it cannot answer now. */
  async ask(name, payload = {}) {
    return this.isUp
      ? apiOf(this.server.output.stdout.trim())(name, payload).catch(() => null)
      : null
  }

  async end(signal) {
    this.server.child.kill(signal)
    const { stderr } = await this.server.ended
    expect(stderr).not.toMatch(/The monitor failed|\n +at /)
  }

  async restart() {
    await this.end('SIGKILL')
    this.server = this.stepwatch.start(['serve'])
  }
}

for (let round = 1; round <= ROUNDS; round++) {
  test(`${FAULTS} mixed faults, round ${round}`, async ({ stepwatch, box, dice }, info) => {
    const disk = await mountSmallDisk(stepwatch, DISK_BYTES)
    await connectBox(stepwatch, box, 'builtin')
    const logs = ['a', 'b', 'c', 'd'].map(
      (name) => new RotatedLog(stepwatch, `${name}/${name}.log`),
    )
    const sources = [
      ...logs,
      eventsWithImages(stepwatch, 'events'),
      wandbRun(stepwatch, 'wandb'),
      mlflowRun(stepwatch, 'mlruns'),
    ]
    const growAll = () => sources.forEach((source) => source.grow(dice))
    for (let burst = 0; burst < 3; burst++) growAll()
    const isRemote = (at) => (at + round) % 2 === 0
    await stepwatch.json(
      'add',
      ...sources.map(({ path }, at) => (isRemote(at) ? `box:${path}` : path)),
    )
    stepwatch.write('job/train.sh', TRAINER)
    const launch = (name, ...words) =>
      stepwatch.json(
        'run',
        '--detach',
        '--no-code',
        '--name',
        name,
        '--host',
        'box',
        '--cwd',
        stepwatch.path('job'),
        ...words,
      )
    const trained = await launch('retried', '--retry', '1', '--', 'sh', 'train.sh')
    const scored = await launch('queued', '--after', 'retried', '--', 'echo', 'step 1 loss 1')

    const setAhead = fakeClock(stepwatch)
    const app = new App(stepwatch)
    let [isFull, ahead, connectionsCut, runs] = [false, 0, 0, []]
    // Each returns false if it would find nothing to harm now.
    const faults = {
      kills: async () => app.isUp && dice.below(8) === 0 && app.restart(),
      'cut links'() {
        if (box.wire.connections === connectionsCut || dice.below(3) > 0) return false
        connectionsCut = box.wire.connections
        box.wire.cut({ silently: false })
      },
      'full disks'() {
        if (isFull || !app.isUp || dice.below(2) > 0) return false
        disk.fill()
        isFull = true
      },
      rotations() {
        const log = dice.pick(logs)
        return log.mayRotate && log.rotate(dice)
      },
      'clock jumps'() {
        const next = dice.pick([0, someJump(dice)])
        return app.isUp && next !== ahead && dice.below(2) === 0 && setAhead((ahead = next))
      },
      // A pattern that fits no line changes nothing, but has the run's logs read again.
      async rereadings() {
        const pattern = { name: 'none', template: 'no such line {value}' }
        if (isFull || runs.length === 0 || dice.below(3) > 0) return false
        void app.ask('patterns.add', { run: dice.pick(runs).id, pattern })
        return app.isUp
      },
    }

    const counts = Object.fromEntries(Object.keys(faults).map((kind) => [kind, 0]))
    const injected = () =>
      Object.values(counts).reduce((sum, count) => sum + count) - counts.rereadings
    while (injected() < FAULTS) {
      growAll()
      await pause(dice.below(LONGEST_GAP_MS))
      isFull &&= dice.below(2) === 0
      if (!isFull) disk.free()
      runs = (await app.ask('runs.list'))?.runs ?? runs
      for (const log of logs)
        log.seenStep = runs.find(({ source }) => source.path === log.path)?.step ?? 0
      for (let tries = 0; tries < 3 && injected() < FAULTS; tries++) {
        const kind = dice.pick([...Object.keys(faults), 'rotations'])
        if ((await faults[kind]()) !== false) counts[kind]++
      }
    }
    info.annotations.push({ type: 'faults', description: JSON.stringify(counts) })

    disk.free()
    setAhead(0)
    stepwatch.write('end', '')
    for (const source of sources) source.finish()
    await app.end('SIGKILL')
    expect((await stepwatch.run(['wait', trained.id, scored.id])).status).toBe(0)
    await stepwatch.json(
      'add',
      ...sources.map(({ path }, at) => (isRemote(at) ? `box:${path}` : path)),
    )
    expect(await stepwatch.json('show', trained.id)).toMatchObject({
      attempts: 2,
      step: 40,
      series: [{ key: 'loss' }, { key: 'accuracy', count: 40 }],
    })
    disk.copyOut()
    for (const log of logs) log.putTogether()
    await expectSound(
      stepwatch,
      [...sources, trained.source, scored.source].map(({ path }) => path),
    )
  })
}
