import { join } from 'node:path'
import { expect, test } from 'vitest'
import { courseOfRun, FAULTS, logOf, NOISY, plant, seeded, STEADY } from '../../testing/loss-curves'
import { range, Workspace } from '../../testing/workspace'

const FIXTURES = join(import.meta.dirname, '../../formats/fixtures')
/** More seeds give the figures in docs/findings.md. */
const SEEDS = range(1, Number(process.env.STEPWATCH_TEST_SEEDS ?? 5))
const TIMEOUT_MS = 600_000

function reader() {
  const workspace = new Workspace()
  let count = 0
  return async (course) =>
    (await workspace.add(workspace.write(`${count++}.log`, logOf(course)))).findings
}

test.for(Object.entries({ ...STEADY, ...NOISY }))(
  'a healthy run raises nothing: %s',
  { timeout: TIMEOUT_MS },
  async ([, family]) => {
    const findingsIn = reader()
    const raised = []
    for (const seed of SEEDS) raised.push(...(await findingsIn(family(seeded(seed)))))
    expect(raised.map(({ text }) => text)).toEqual([])
  },
)

test.for(Object.keys(FAULTS))(
  'a planted %s is caught, once, 19 times in 20',
  { timeout: TIMEOUT_MS },
  async (kind) => {
    const findingsIn = reader()
    const missed = []
    const extra = []
    for (const [number, [name, family]] of Object.entries(STEADY).entries()) {
      for (const seed of SEEDS) {
        const random = seeded(100 * seed + number)
        const { course, isCaught } = plant(family(random), kind, random)
        const findings = await findingsIn(course)
        if (!isCaught(findings)) missed.push(`${name} ${seed}`)
        if (findings.length > 1) extra.push(findings.map(({ text }) => text))
      }
    }
    const planted = SEEDS.length * Object.keys(STEADY).length
    if (process.env.STEPWATCH_TEST_SEEDS) console.log(kind, planted - missed.length, 'of', planted)
    expect(missed.length / planted, missed.join(', ')).toBeLessThanOrEqual(0.05)
    expect(extra).toEqual([])
  },
)

test.for(['lightning', 'tqdm-postfix.pty.log'])(
  'the recorded run %s raises nothing, until a fault is planted in it',
  async (name) => {
    const run = await new Workspace().add(join(FIXTURES, name))
    expect(run.findings).toEqual([])
    const healthy = courseOfRun(run, 'train_loss')
    const findingsIn = reader()
    for (const kind of ['nan', 'spike', 'stall']) {
      for (const seed of range(1, 3)) {
        const { course, isCaught } = plant(healthy, kind, seeded(seed))
        expect(isCaught(await findingsIn(course)), `${kind} ${seed}`).toBe(true)
      }
    }
  },
)
