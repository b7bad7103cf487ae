import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { apiOf } from '../support/api'
import { CARDS, DCGM, GPM, lastSamples, withGpus } from '../support/gpus'
import { chart } from '../support/screens'
import { connectBox, test as base } from '../support/ssh-server'
import { expect, isRunning } from '../support/stepwatch'

const test = withGpus(base)
const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '')
const samplesOf = (run) => textOf(join(run.source.path, 'samples.jsonl'))

for (const [host, counters, output] of [
  ['local', 'gpm', GPM],
  ['box', 'dcgm', DCGM],
]) {
  test(`runs on ${host} share a sampler, and each is charged with its own GPU`, async ({
    stepwatch,
    box,
    gpus,
  }) => {
    gpus.set(counters, output)
    if (host === 'box') await connectBox(stepwatch, box, 'builtin', gpus.sshOptions)
    const start = (index) =>
      stepwatch.detach(gpus.trainer(index), '--host', host, '--cwd', stepwatch.folder)
    const runs = [await start(0), await start(1)]
    // No Stepwatch is open meanwhile.
    for (const run of runs) await expect.poll(() => samplesOf(run)).toMatch(/"smActive":9|dcgm GPU/)
    expect(gpus.samplers()).toHaveLength(1)
    const listing = (await stepwatch.run(['hosts', 'test', host])).stdout
    expect(listing).toMatch(
      new RegExp(
        `GPU 1 .*H100.* 100% +19.4 of 80 GiB +632 W +54 °C +\\S+: python \\(\\d+\\) of run ${runs[1].id} +Throttled: power cap`,
      ),
    )
    stepwatch.write('go', '')
    for (const run of runs) expect((await stepwatch.run(['wait', run.id])).status).toBe(0)

    const shown = await stepwatch.json('show', runs[1].id)
    expect(shown).toMatchObject({ gpuNote: null, facts: { gpu: { value: CARDS.h100.name } } })
    expect(lastSamples(shown)).toEqual({
      'system/cpu': expect.any(Number),
      'system/memory': expect.any(Number),
      'system/disk_free': expect.any(Number),
      'system/disk_total': expect.any(Number),
      'gpu/1/busy': 100,
      'gpu/1/memory': 19818,
      'gpu/1/memory_total': 81559,
      'gpu/1/power': 631.95,
      'gpu/1/temperature': 54,
      'gpu/1/clock': 1980,
      'gpu/1/max_clock': 1980,
      'gpu/1/throttle': 4,
      'gpu/1/sm_active': 91,
      'gpu/1/tensor_active': 40,
    })
    const other = lastSamples(await stepwatch.json('show', runs[0].id))
    expect(other).toMatchObject({ 'gpu/0/busy': 0, 'gpu/0/dram_active': 0 })
    expect(other).not.toHaveProperty(['gpu/1/busy'])
  })
}

test("a driver's failures each give a plain line, and the run goes on being sampled", async ({
  stepwatch,
  box,
  gpus,
}) => {
  await connectBox(stepwatch, box, 'builtin', gpus.sshOptions)
  gpus.install(CARDS.mig)
  const ask = apiOf((await stepwatch.serve()).url)
  const { id } = await stepwatch.detach(gpus.trainer(0), '--host', 'box', '--cwd', stepwatch.folder)
  const run = () => ask('runs.get', { run: id })
  const notes = async () => [
    (await ask('hosts.connect', { host: 'box' })).load.gpuNote,
    (await run()).gpuNote,
  ]
  const says = (text) =>
    expect.poll(notes, { timeout: 30_000 }).toEqual(Array(2).fill(expect.stringContaining(text)))

  await says('With MIG on')
  expect(lastSamples(await run())).not.toHaveProperty(['gpu/0/busy'])
  gpus.install({ name: 'Tesla K80' })
  await says('Field "utilization.gpu" is not a valid field to query.')
  gpus.set('before', 'echo "Failed to initialize NVML: Driver/library version mismatch"; exit 18')
  await says('Driver/library version mismatch')

  const cpuCount = async () => (await run()).system.find(({ key }) => key === 'system/cpu').count
  const before = await cpuCount()
  gpus.set('before', 'echo $$ >>hung; exec sleep 40')
  await says('does not answer')
  const hung = () => textOf(stepwatch.path('driver/hung')).trim().split('\n').map(Number)
  expect(hung().length).toBeLessThanOrEqual(2)
  await expect.poll(() => isRunning(hung()[0])).toBe(false)
  expect(await cpuCount()).toBeGreaterThan(before + 2)

  stepwatch.write('go', '')
  await expect.poll(async () => (await run()).state).toBe('succeeded')
  await gpus.remove()
  expect(hung().filter(isRunning)).toEqual([])
  expect((await notes())[0]).toBe('No NVIDIA GPU: nvidia-smi is not on the PATH.')
})

test('the screens show who is on which GPU, and a chart for each measure', async ({
  stepwatch,
  gpus,
  page,
}) => {
  gpus.install(CARDS.h100, { ...CARDS.h100, 'utilization.gpu': 62, 'power.draw': 410 }, CARDS.idle)
  gpus.set('gpm', GPM)
  await stepwatch.detach(`(${gpus.trainer(0)}) & ${gpus.trainer(1)}`, '--name', 'gpt')
  await page.goto((await stepwatch.serve()).url)
  await page.getByRole('button', { name: /^Hosts.*2 of 3 GPUs busy/ }).click()
  const rows = page.getByRole('table', { name: 'GPUs' }).getByRole('row')
  await expect(rows.nth(1)).toContainText(
    /power cap.*100%.*19.4 of 80 GiB.*632 W.*54 °C.*gpt.*python/,
  )
  await expect(rows.nth(3)).toContainText('Free')

  await rows.nth(1).getByRole('button', { name: 'gpt' }).click()
  await page.getByRole('tab', { name: 'System' }).click()
  await expect(chart(page, 'GPU busy')).toContainText(/GPU 0.*GPU 1/)
  await expect(page.getByText('GPU 0, 1: throttled now by power cap.')).toBeVisible()
  for (const title of ['Tensor active', 'Free disk space'])
    await expect(chart(page, title)).toHaveCount(1)
  await expect(chart(page, 'GPU memory size')).toHaveCount(0)
})
