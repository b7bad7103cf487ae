import { existsSync, readFileSync } from 'node:fs'
import { test } from '../support/desktop'
import { runState } from '../support/screens'
import { expect, isRunning, stepLines, untilFile } from '../support/stepwatch'
import { writeSweep } from '../support/sweeps'

/** The system's own tray, taskbar and notifications cannot be read, so this notes what they are told. */
async function overhear(app) {
  await app.evaluate(({ BrowserWindow, Notification, Tray }) => {
    globalThis.told = {}
    function note({ prototype }, method) {
      const real = prototype[method]
      prototype[method] = function (...values) {
        globalThis.told[method] = values[0] ?? this
        return real.apply(this, values)
      }
    }
    note(Tray, 'setContextMenu')
    note(BrowserWindow, 'setProgressBar')
    note(BrowserWindow, 'flashFrame')
    note(Notification, 'show')
  })
  return {
    menu: () => app.evaluate(() => told.setContextMenu?.items.map(({ label }) => label)),
    progress: () => app.evaluate(() => told.setProgressBar),
    notification: () => app.evaluate(() => told.show?.title),
  }
}

async function closeWindow(app, page) {
  const closed = page.waitForEvent('close')
  await app.evaluate(({ BrowserWindow }) => {
    setImmediate(() => BrowserWindow.getAllWindows()[0].close())
  })
  await closed
}

test('the tray and taskbar show live runs, and a notification opens one', async ({
  stepwatch,
  openApp,
}) => {
  test.skip(process.platform === 'win32', 'Its trainer is a shell script.')
  const { app, page } = await openApp({ STEPWATCH_TRAY: '1' })
  const system = await overhear(app)
  const script = `echo "step 24/100 loss 3"; echo "step 25/100 loss 2"; echo ready; ${untilFile('end')}; exit 3`
  const run = await stepwatch.detach(script, '--name', 'gpt')
  await expect.poll(system.menu).toEqual(['1 live run', 'gpt · 25%', '', 'Open Stepwatch', 'Quit'])
  await expect.poll(system.progress).toBe(0.25)
  await page.getByRole('button', { name: 'Settings' }).click()
  await app.evaluate(() => told.setContextMenu.items[1].click())
  await expect(runState(page)).toHaveText('Running')

  await closeWindow(app, page)
  await stepwatch.json('add', stepwatch.write('newer.log', stepLines(1, 5)))
  stepwatch.write('end', '')
  await expect.poll(system.notification).toBe('gpt failed')
  await expect.poll(system.menu).toContain('No live runs')
  const opening = app.waitForEvent('window')
  await app.evaluate(() => told.show.emit('click'))
  const reopened = await opening
  await expect(runState(reopened)).toHaveText('Failed')
  expect(reopened.url()).toContain(`#/run/${run.id}`)
  expect(await system.progress()).toBe(-1)

  const flashes = await app.evaluate(({ BrowserWindow }) => {
    BrowserWindow.getAllWindows()[0].isFocused = () => false
    told.show.emit('failed')
    return told.flashFrame
  })
  expect(flashes).toBe(true)
})

test('the theme reaches the window, and the app quits with it if told to', async ({ openApp }) => {
  const { app, page, pid } = await openApp({ STEPWATCH_TRAY: '1' })
  const windowColor = (one) =>
    one.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBackgroundColor())
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByLabel('Keep watching').uncheck()
  await page.getByRole('button', { name: 'Dark' }).click()
  await expect.poll(() => windowColor(app)).toBe('#0F1115')
  await closeWindow(app, page)
  // On macOS an app stays open without a window.
  if (process.platform === 'darwin') await app.close()
  await expect.poll(() => isRunning(pid)).toBe(false)
  expect(await windowColor((await openApp()).app)).toBe('#0F1115')
})

test('the native menu works, and Export saves a file', async ({ stepwatch, openApp }) => {
  await stepwatch.json('add', stepwatch.write('a.log', stepLines(1, 5)))
  const { app, page } = await openApp()
  const path = stepwatch.path('saved.csv')
  // The system's save dialog cannot be driven, so it is told what the user picked.
  await app.evaluate(({ session }, picked) => {
    session.defaultSession.on('will-download', (_event, item) => item.setSavePath(picked))
  }, path)
  await page.getByRole('button', { name: 'Export' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Export' }).click()
  await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toMatch(/loss[^]*0\.25/)

  await app.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById('allRuns').click())
  await expect(page.getByLabel('Select all')).toBeVisible()
})

test('the window answers a sweep, and saves a report and a PDF', async ({ stepwatch, openApp }) => {
  await stepwatch.json('add', writeSweep(stepwatch))
  const { app, page } = await openApp()
  await app.evaluate(({ session }, start) => {
    session.defaultSession.on('will-download', (_event, item) =>
      item.setSavePath(start + item.getFilename().split('.').at(-1)),
    )
  }, stepwatch.path('saved.'))
  const saved = (name) => () =>
    existsSync(stepwatch.path(name)) && readFileSync(stepwatch.path(name), 'latin1')
  await page.getByRole('button', { name: 'Share' }).click()
  await page.getByRole('button', { name: 'Save the page' }).click()
  await expect.poll(saved('saved.html')).toMatch(/<\/html>\n$/)
  await page.getByRole('button', { name: 'Save val_loss as an image' }).click()
  await page.getByRole('button', { name: 'Save PDF' }).click()
  await expect.poll(saved('saved.pdf')).toMatch(/^%PDF/)
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'All runs' }).click()
  await page.getByRole('tab', { name: 'Sweep' }).click()
  await expect(page.getByText(/^width matters/)).toBeVisible()
})

test('it can start at login, in the tray and with no window', async ({ stepwatch, openApp }) => {
  test.skip(
    process.platform !== 'linux',
    "Elsewhere it would change the machine's own login items.",
  )
  const env = { STEPWATCH_TRAY: '1', XDG_CONFIG_HOME: stepwatch.path('config') }
  const entry = () => stepwatch.read('config/autostart/stepwatch.desktop')
  const first = await openApp(env)
  await first.page.getByRole('button', { name: 'Settings' }).click()
  await first.page.getByLabel('Start in the tray when I log in').check()
  await expect.poll(entry).toMatch(/^Exec=.* "--in-tray"$/m)
  await first.app.close()

  const { app } = await openApp(env, ['--in-tray'])
  const system = await overhear(app)
  await stepwatch.run(['run', '--name', 'gpt', '--', 'sh', '-c', 'exit 3'])
  await expect.poll(system.notification).toMatch(/gpt failed$/)
  expect(app.windows()).toEqual([])
  const opening = app.waitForEvent('window')
  await app.evaluate(() => told.show.emit('click'))
  const page = await opening
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByLabel('Start in the tray when I log in').uncheck()
  await expect.poll(entry).toBe('')
})
