import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { listPackage } from '@electron/asar'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { appImage, ARCHIVE, EXECUTABLE, test } from '../support/packaged'
import { chart, isDrawn, runState, shownStep, stopRun } from '../support/screens'
import { freePort } from '../support/ssh-server'
import { demoLosses, expect } from '../support/stepwatch'
import { CAN_TYPE, dropViewAndShare } from '../support/window-files'

const IS_LINUX = process.platform === 'linux'
const FORMS = { 'the folder': () => EXECUTABLE, ...(IS_LINUX && { 'an AppImage': appImage }) }

async function kill({ child }) {
  child.kill('SIGKILL')
  await once(child, 'exit')
}

for (const [form, programFor] of Object.entries(FORMS)) {
  test(`from ${form}, a run outlives a kill of the app`, async ({ stepwatch, openApp }) => {
    const program = programFor(stepwatch)
    const first = await openApp(program)
    await first.page.getByRole('button', { name: 'Run the demo' }).click()
    await expect(runState(first.page)).toHaveText('Running')
    await isDrawn(chart(first.page, 'Loss'))
    const run = await stepwatch.json('show', 'last')
    const printed = () => demoLosses(stepwatch.log(run))

    await kill(first)
    const stepAtKill = printed().length
    await expect.poll(() => printed().length).toBeGreaterThan(stepAtKill + 10)

    const second = await openApp(program)
    await expect.poll(() => shownStep(second.page)).toBeGreaterThan(stepAtKill + 10)
    await stopRun(second.page)
    expect(await stepwatch.points(run.id, 'loss')).toEqual(printed())
  })

  test(`from ${form}, Settings installs a command that works`, async ({ stepwatch, openApp }) => {
    test.skip(!IS_LINUX, "Elsewhere it would replace the machine's own command.")
    // As from a launcher: only the user's profile has the folder on the PATH.
    stepwatch.write('.bash_profile', 'PATH="$HOME/.local/bin:$PATH"\n')
    const env = { HOME: stepwatch.folder, SHELL: '/bin/bash', TERM: undefined }
    const app = await openApp(programFor(stepwatch), env)
    await app.page.getByRole('button', { name: 'Settings' }).click()
    await app.page.getByRole('button', { name: 'Install the command' }).click()
    await expect(app.page.getByText('Installed. In a new terminal')).toBeVisible()
    await kill(app)

    const command = stepwatch.path('.local/bin/stepwatch')
    const cli = (...words) => stepwatch.launch(command, words).ended
    const script = 'echo "step 1 loss 2$ELECTRON_RUN_AS_NODE$APPDIR"; exit 3'
    expect(await cli('run', '--', 'sh', '-c', script)).toEqual({
      status: 3,
      stdout: 'step 1 loss 2\n',
      stderr: '',
    })
    await cli('run', '--detach', '--', 'sh', '-c', `[ -t 1 ] && ${script}`)
    expect(JSON.parse((await cli('wait', 'last', '--json')).stdout)).toMatchObject({
      exitStatus: 3,
      series: [{ last: 2 }],
    })
    const server = stepwatch.launch(command, ['serve'])
    await server.prints('token=')
    expect((await fetch(server.output.stdout.trim())).status).toBe(200)
    // Nothing listens there, which ssh2 must load to find out.
    const refused = await cli(
      'hosts',
      'add',
      'nobody@127.0.0.1',
      '--port',
      String(await freePort()),
    )
    expect(refused.stderr).toMatch(/refused/)

    // With the app open, the bare command only brings its window forward.
    const again = await openApp(programFor(stepwatch), env)
    expect(await cli()).toMatchObject({ status: 0, stdout: '' })
    await again.page.evaluate(() => (location.hash = '#/settings'))
    const section = again.page.getByRole('region', { name: 'Command line' })
    await section.getByRole('button', { name: 'Remove' }).click()
    await expect.poll(() => existsSync(command)).toBe(false)
  })
}

test('the fuses are set, and what is only for Node 20 is left out', async () => {
  const wire = await getCurrentFuseWire(EXECUTABLE)
  const isOn = (name) => String.fromCharCode(wire[FuseV1Options[name]]) === '1'
  expect(['RunAsNode', 'OnlyLoadAppFromAsar'].filter(isOn)).toHaveLength(2)
  expect(
    ['EnableNodeOptionsEnvironmentVariable', 'EnableNodeCliInspectArguments'].filter(isOn),
  ).toEqual([])

  const files = listPackage(ARCHIVE).map((path) => path.replaceAll('\\', '/'))
  expect(files).toEqual(
    expect.arrayContaining(['/LICENSE', '/dist/renderer/THIRD-PARTY-NOTICES.md']),
  )
  expect(files.filter((path) => /node20|prebuild-install/.test(path))).toEqual([])
})

test('a dropped folder shows its pictures, and its report is saved through the dialog', async ({
  stepwatch,
  openApp,
  browser,
}) => {
  test.skip(!CAN_TYPE, 'It needs xdotool and Chromium.')
  await dropViewAndShare(stepwatch, (await openApp(EXECUTABLE)).page, browser)
})
