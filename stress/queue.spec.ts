import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { CARDS, withGpus } from '../e2e/support/gpus'
import { connectBox } from '../e2e/support/ssh-server'
import { killIfAlive } from '../e2e/support/stepwatch'
import { isAlive } from '../main/hosts/local/processes'
import { expect, test as base } from './support/fixtures'
import { sized } from './support/plan'

const test = withGpus(base)
const [RUNS, GPUS, KILLS] = [sized(10, 20), 4, sized(4, 8)]

/**
 * The driver never lists it, as if it were loading all along. The kernel is the judge: the trainer holds
 * a lock on each of its GPUs for as long as it lives, and notes if one is taken.
 */
const TRAINER = `
descriptor=7
for gpu in $(echo $CUDA_VISIBLE_DEVICES | tr , ' '); do
  eval "exec $descriptor>gpu-$gpu"
  flock -n $descriptor || echo "$1 on $gpu" >>shared
  descriptor=$((descriptor + 1))
done
echo "$1 $CUDA_VISIBLE_DEVICES" >>started
echo step 1 loss 1
sleep $2 7>&- 8>&-
echo "$1" >>finished
`

const linesOf = (stepwatch, name) => stepwatch.read(name).split('\n').filter(Boolean)

for (let round = 1; round <= sized(1, 10); round++) {
  test(`${RUNS} runs share ${GPUS} GPUs through random kills, round ${round}`, async ({
    stepwatch,
    box,
    gpus,
    dice,
  }) => {
    gpus.install(...Array(GPUS).fill(CARDS.idle))
    // Runs from here and runs over SSH meet in one queue.
    await connectBox(stepwatch, box, 'builtin', {
      server: `SetEnv PATH=${gpus.path} STEPWATCH_HOME=${stepwatch.home}`,
    })
    stepwatch.write('train.sh', TRAINER)
    const needs = Array.from({ length: RUNS }, () => dice.pick([1, 1, 1, 2]))
    gpus.set('apps', 'GPU-0f, 1, a\nGPU-1f, 1, a\nGPU-2f, 1, a\nGPU-3f, 1, a\n')
    const runs = await Promise.all(
      needs.map((count, at) =>
        stepwatch.json(
          'run',
          '--detach',
          '--no-code',
          '--name',
          `r${at}`,
          '--gpus',
          String(count),
          ...(at % 3 === 0 ? ['--host', 'box', '--cwd', stepwatch.folder] : []),
          '--',
          'sh',
          'train.sh',
          `r${at}`,
          `1.${dice.below(10)}`,
        ),
      ),
    )
    gpus.set('apps', '')

    const hasProcess = (run) =>
      Object.values(stepwatch.processes(run)).some((one) => one && isAlive(one))
    const hasStarted = (run) => existsSync(join(run.source.path, 'started'))
    const hit = new Set()
    for (let kill = 0; kill < KILLS; kill++) {
      await pause(200 + dice.below(900))
      const pool = runs.filter((run) => hasProcess(run) && hasStarted(run) === (kill % 3 !== 0))
      if (pool.length === 0) continue
      const run = dice.pick(pool)
      hit.add(run.id)
      for (const name of dice.pick([['wrapper'], ['child'], ['wrapper', 'child']]))
        killIfAlive(stepwatch.processes(run)[name])
    }
    await expect.poll(() => runs.filter(hasProcess).length, { timeout: 120_000 }).toBe(0)

    expect(linesOf(stepwatch, 'shared')).toEqual([])
    const devices = new Map(linesOf(stepwatch, 'started').map((line) => line.split(' ')))
    const finished = new Set(linesOf(stepwatch, 'finished'))
    // A command waits only seconds for a busy host, and then shows its runs as last seen.
    await expect.poll(() => stepwatch.json('ls', 'is:live')).toEqual([])
    const listed = new Map((await stepwatch.json('ls')).map((run) => [run.id, run]))
    for (const [at, run] of runs.entries()) {
      const { name, state, ending, cause } = listed.get(run.id)
      const exit = JSON.parse(
        readFileSync(join(run.source.path, 'exit.json'), 'utf8').trim() || '{}',
      )
      // Without its wrapper, nobody has seen how the command ended, and the run claims no more than that.
      const truth =
        exit.status === undefined ? 'unknown' : exit.status === 0 ? 'completed' : 'killed'
      const story = JSON.stringify({ name, cause, exit, wasHit: hit.has(run.id) })
      expect(ending, story).toBe(hit.has(run.id) ? truth : 'completed')
      if (state === 'succeeded') expect(finished).toContain(name)
      if (devices.has(name)) expect(devices.get(name).split(',')).toHaveLength(needs[at])
    }
  })
}
