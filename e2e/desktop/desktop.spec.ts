import { ELECTRON, test } from '../support/desktop'
import { chart, isDrawn, runState, shownStep, stopRun } from '../support/screens'
import { BIN, demoLosses, expect, ROOT, stepLines } from '../support/stepwatch'
import { CAN_TYPE, dropViewAndShare } from '../support/window-files'

test('the demo outlives a quit and a kill of the app, and loses no point', async ({
  stepwatch,
  openApp,
}) => {
  const first = await openApp()
  await first.page.getByRole('button', { name: 'Run the demo' }).click()
  await expect(runState(first.page)).toHaveText('Running')
  await isDrawn(chart(first.page, 'Loss'))
  await first.page.reload()
  await isDrawn(chart(first.page, 'Loss'))
  const run = await stepwatch.json('show', 'last')
  const printed = () => demoLosses(stepwatch.log(run))
  await first.app.close()

  const second = await openApp()
  const stepAtStart = printed().length
  await expect.poll(() => shownStep(second.page)).toBeGreaterThan(stepAtStart)
  process.kill(second.pid, 'SIGKILL')
  const stepAtKill = printed().length
  await expect.poll(() => printed().length).toBeGreaterThan(stepAtKill + 5)

  const third = await openApp()
  await expect.poll(() => shownStep(third.page)).toBeGreaterThan(stepAtKill + 5)
  await stopRun(third.page)
  expect(await stepwatch.points(run.id, 'loss')).toEqual(printed())
  await third.app.close()
})

test('the page has the bridge and nothing else, and cannot leave', async ({ openApp }) => {
  const { app, page } = await openApp()
  await expect(page.getByRole('button', { name: 'Add run' })).toBeVisible()
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  })
  expect(
    await page.evaluate(() => [
      typeof require,
      typeof process,
      Object.keys(window.stepwatch).sort(),
    ]),
  ).toEqual([
    'undefined',
    'undefined',
    ['pathCommand', 'pathOfDroppedFile', 'pickPaths', 'request', 'subscribe'],
  ])
  expect(
    await page.evaluate(() => window.stepwatch.request('runs.start', { command: 5 })),
  ).toMatchObject({ ok: false })

  const violation = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', (event) =>
          resolve(event.effectiveDirective),
        )
        document.body.append(
          Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }),
        )
      }),
  )
  expect(violation).toContain('script-src')

  const wasPrevented = await app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0]
        webContents.once('will-navigate', (event) => resolve(event.defaultPrevented))
        void webContents.executeJavaScript('location.href = "stepwatch://app/elsewhere"')
      }),
  )
  expect(wasPrevented).toBe(true)
})

test('a page of another origin is refused, even with the preload', async ({ openApp }) => {
  const { app } = await openApp()
  const answer = await app.evaluate(async ({ BrowserWindow }, preload) => {
    const stranger = new BrowserWindow({ show: false, webPreferences: { preload } })
    await stranger.loadURL('data:text/html,stranger')
    return stranger.webContents.executeJavaScript(
      'window.stepwatch.request("runs.list", {}).catch((error) => error.message)',
    )
  }, `${ROOT}/dist/preload/preload.js`)
  expect(answer).toContain('may not talk to Stepwatch')
})

test('a log chosen in the native dialog is followed', async ({ stepwatch, openApp }) => {
  const { app, page } = await openApp()
  // The system's own dialog cannot be driven, so it is told what the user picked.
  await app.evaluate(
    ({ dialog }, path) => {
      dialog.showOpenDialog = async (_window, { defaultPath }) => {
        globalThis.pickedFrom = defaultPath
        return { filePaths: [path] }
      }
    },
    stepwatch.write('a.log', stepLines(1, 5)),
  )
  await page.getByRole('button', { name: 'Open…' }).click()
  await page.getByRole('button', { name: 'Choose…' }).click()
  await expect.poll(() => shownStep(page)).toBe(5)
  stepwatch.write('a.log', stepLines(6, 9), { flag: 'a' })
  await expect.poll(() => shownStep(page)).toBe(9)

  await page.evaluate(() => window.stepwatch.pickPaths('folder'))
  expect(await app.evaluate(() => pickedFrom)).toBe(stepwatch.folder)
})

test('the CLI and the wrapper work with Electron run as Node', async ({ stepwatch }) => {
  test.skip(process.platform === 'win32', 'It needs sh and a pseudo-terminal.')
  const cli = (...words) =>
    stepwatch.launch(ELECTRON, [BIN, ...words], { env: { ELECTRON_RUN_AS_NODE: '1' } }).ended
  const script = 'echo "step 1 loss 2$ELECTRON_RUN_AS_NODE"; exit 3'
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
})

test('the window opens where it was, or in sight if that display is gone', async ({
  stepwatch,
  openApp,
}) => {
  const boundsOf = ({ app }) =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds())
  const place = { x: 40, y: 60, width: 900, height: 600 }
  const first = await openApp()
  await first.app.evaluate(
    ({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0].setBounds(bounds),
    place,
  )
  await expect.poll(() => boundsOf(first)).toEqual(place)
  await first.app.close()
  const second = await openApp()
  await expect.poll(() => boundsOf(second)).toEqual(place)
  await second.app.close()

  const lost = { ...place, x: 30_000, isMaximized: false }
  stepwatch.write('.home/window/place.json', JSON.stringify(lost))
  const third = await openApp()
  const { width } = await third.app.evaluate(({ screen }) => screen.getPrimaryDisplay().bounds)
  expect((await boundsOf(third)).x).toBeLessThanOrEqual(width - place.width)
})

test('the menu puts the command on the PATH', async ({ stepwatch, openApp }) => {
  test.skip(process.platform !== 'linux', "Elsewhere it would replace the machine's own command.")
  const { app, page } = await openApp({ HOME: stepwatch.folder })
  await expect(page.getByRole('button', { name: 'Add run' })).toBeVisible()
  await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu().getMenuItemById('installCommand').click(),
  )
  await expect(page.getByText(/^Installed\b/)).toBeInViewport()
  const command = stepwatch.launch(stepwatch.path('.local/bin/stepwatch'), ['ls', '--json'])
  expect(await command.ended).toMatchObject({ status: 0, stdout: '[]\n' })
})

test('a dropped folder shows its pictures, and its report is saved through the dialog', async ({
  stepwatch,
  openApp,
  browser,
}) => {
  test.skip(!CAN_TYPE, 'It needs xdotool and Chromium.')
  await dropViewAndShare(stepwatch, (await openApp()).page, browser)
})
