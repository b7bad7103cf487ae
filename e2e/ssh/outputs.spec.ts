// A job's files, attempts and code, with the same commands on this machine and over SSH.
import { existsSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { apiOf } from '../support/api'
import { withGpus } from '../support/gpus'
import { repositoryWith, silentTrainer } from '../support/jobs'
import { connectBox, test as base } from '../support/ssh-server'
import { expect, untilFile } from '../support/stepwatch'

const test = withGpus(base)
const TOKEN = `hf_${'a1B2'.repeat(9)}`

const SWEEP = `echo '[2030-01-01 09:00:00,000][HYDRA] Launching 2 jobs locally'
for n in 0 1; do
  printf '[2030-01-01 09:00:00,000][HYDRA] \\t#%s : lr=0.%s\\n' $n $((n + 1))
  job=multirun/$n; mkdir -p $job/.hydra; : >multirun/multirun.yaml
  printf 'lr: 0.%s\\nwidth: 8\\n' $((n + 1)) >$job/.hydra/config.yaml; echo "- lr=0.$((n + 1))" >$job/.hydra/overrides.yaml
  for step in 1 2 3; do echo "step $step loss $n.$step"; done
done
${untilFile('go')}
echo "Error executing job with overrides: ['lr=0.1']"; echo 'ValueError: bad batch'; exit 1`

for (const host of ['local', 'box']) {
  test.describe(host, () => {
    const where = (stepwatch) => ['--host', host, '--cwd', stepwatch.folder]
    const start = (stepwatch, ...words) =>
      stepwatch.json('run', '--detach', ...where(stepwatch), ...words)
    const run = (stepwatch, ...words) => stepwatch.run(['run', ...where(stepwatch), ...words])

    test.beforeEach(async ({ stepwatch, box, gpus }) => {
      if (host === 'box') await connectBox(stepwatch, box, 'builtin', gpus.sshOptions)
    })

    test('two jobs in one folder each find their own files, and the folder adds none', async ({
      stepwatch,
    }) => {
      const table = `exec 3>open.csv; printf 'step,acc\\n1,0.5\\n' >&3; ${silentTrainer(stepwatch, 7)}`
      // The trainer is a child of the command, whose pid only a sample shows.
      stepwatch.write('child.sh', silentTrainer(stepwatch, 5))
      const ids = [
        (await start(stepwatch, '--', 'sh', '-c', 'sh child.sh; :')).id,
        (await start(stepwatch, '--', 'sh', '-c', table)).id,
      ]
      const seriesOf = async (id) =>
        (await stepwatch.json('show', id)).series.map(({ key, count }) => [key, count])
      await expect
        .poll(() => Promise.all(ids.map(seriesOf)))
        .toEqual([
          [['loss', 5]],
          [
            ['loss', 7],
            ['acc', 1],
          ],
        ])
      stepwatch.write('go', '')
      for (const id of ids) expect((await stepwatch.run(['wait', id])).status).toBe(0)
      const added = await stepwatch.json(
        'add',
        `${host === 'box' ? 'box:' : ''}${stepwatch.path('runs')}`,
      )
      expect(added.map(({ id }) => id).sort()).toEqual(ids.sort())
    })

    test('a sweep is listed as its jobs, and its id still means the command', async ({
      stepwatch,
    }) => {
      stepwatch.write('sweep.sh', SWEEP)
      const { id } = await start(stepwatch, '--', 'sh', 'sweep.sh', '-m', 'lr=0.1,0.2')
      const listed = async () =>
        (await stepwatch.json('ls')).map(({ label, state, step }) => [label, state, step]).sort()
      await expect.poll(listed).toEqual([
        ['lr=0.1', 'unknown', 3],
        ['lr=0.2', 'running', 3],
      ])
      stepwatch.write('go', '')
      expect((await stepwatch.run(['wait', id])).status).toBe(1)
      await expect.poll(listed).toEqual([
        ['lr=0.1', 'failed', 3],
        ['lr=0.2', 'unknown', 3],
      ])
      const [, second] = (await stepwatch.json('show', id)).jobs
      expect(await stepwatch.json('show', second)).toMatchObject({
        settings: { lr: 0.2, width: 8 },
        launch: { command: ['sh', 'sweep.sh', 'lr=0.2'] },
      })
      expect(await stepwatch.points(second, 'loss')).toEqual([
        [1, 1.1],
        [2, 1.2],
        [3, 1.3],
      ])
    })

    test('a resume runs the command again as the same run, and warns of changed code', async ({
      stepwatch,
    }) => {
      const script =
        'if [ -e saved ]; then echo step 3 loss 1; else touch saved; echo step 1 loss 3; echo step 2 loss 2; exit 9; fi\n'
      repositoryWith(stepwatch, { 'train.sh': script })
      await run(stepwatch, '--', 'sh', 'train.sh')
      const { id, project } = await stepwatch.json('show', 'last')
      expect(project).toBe(basename(stepwatch.folder))
      stepwatch.write('train.sh', `${script}# edited\n`)
      expect(await stepwatch.run(['run', '--resume', id])).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('The code has changed since this run: train.sh'),
      })
      expect(await stepwatch.json('ls')).toMatchObject([
        { id, state: 'succeeded', attempts: 2, step: 3 },
      ])
    })

    test('the code is recorded with secrets masked, and its patch applies', async ({
      stepwatch,
    }) => {
      const git = repositoryWith(stepwatch, {
        'model.py': 'width = 8\n',
        'keys.py': '',
        'sitecustomize.py': 'open("imported", "w")\n',
      })
      stepwatch.write('model.py', 'width = 16\n')
      stepwatch.write('keys.py', `token = "${TOKEN}"\n`)
      stepwatch.write('extra/layers.py', '')
      await run(stepwatch, '--name', 'wide', '--', '/usr/bin/python3', '-c', 'pass')
      git('checkout', '-q', '.')
      await run(stepwatch, '--name', 'plain', '--', '/usr/bin/python3', '-c', 'pass')
      await run(stepwatch, '--name', 'off', '--no-code', '--', 'true')

      const { stdout: patch } = await stepwatch.run(['export', 'wide', '--format', 'patch'])
      expect(patch).toContain('# Untracked, and not included: extra/layers.py')
      expect(patch).not.toContain(TOKEN)
      git('apply', stepwatch.write('wide.patch', patch))
      expect([
        readFileSync(stepwatch.path('model.py'), 'utf8'),
        existsSync(stepwatch.path('imported')),
      ]).toEqual(['width = 16\n', false])
      expect((await stepwatch.json('compare', 'wide', 'plain')).code.summary).toBe(
        'Uncommitted changes differ in keys.py and model.py. The packages are the same.',
      )
      expect(await stepwatch.run(['export', 'off', '--format', 'patch'])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(git('rev-parse', 'HEAD').trim()),
      })
    })

    test('a log that nobody wraps gets the samples of its process, and ends with it', async ({
      stepwatch,
      gpus,
    }) => {
      stepwatch.write('train.sh', `echo step 1 loss 2; ${gpus.trainer(1)}`)
      const trainer = stepwatch.launch('sh', ['-c', 'exec sh train.sh >train.log'])
      await expect
        .poll(
          () =>
            existsSync(stepwatch.path('train.log')) &&
            readFileSync(stepwatch.path('train.log'), 'utf8'),
        )
        .toContain('ready')
      const ask = apiOf((await stepwatch.serve()).url)
      const [{ id }] = await ask('runs.add', { host, source: stepwatch.path('train.log') })
      const sampled = async () => (await ask('runs.get', { run: id })).system.map(({ key }) => key)
      await expect
        .poll(sampled)
        .toEqual(expect.arrayContaining(['system/memory', expect.stringMatching(/gpu.?1/)]))
      // Its child holds the log open too, and must end with it.
      stepwatch.write('go', '')
      await trainer.ended
      await expect.poll(async () => (await ask('runs.get', { run: id })).state).toBe('unknown')
    })
  })
}
