import { join } from 'node:path'
import { damageHeader } from '../../main/testing/damage'
import { sized } from '../../stress/support/plan'
import { expectSound } from '../../stress/support/soundness'
import { Trainer } from '../../stress/support/trainers'
import { test } from '../support/desktop'
import { shownStep } from '../support/screens'
import { expect, stepLines } from '../support/stepwatch'

/** Asks through the main process, since Playwright gives up on a page that has crashed once. */
function stepInWindow(app) {
  return app.evaluate(async ({ BrowserWindow }) => {
    const script = 'document.querySelector(".run-position")?.innerText ?? ""'
    const text = await Promise.race([
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(script),
      new Promise((resolve) => setTimeout(resolve, 500, '')),
    ]).catch(() => '')
    return Number(/step ([\d,]+)/i.exec(text)?.[1].replaceAll(',', '') ?? 0)
  })
}

const CRASHES = {
  async renderer(app) {
    await app.evaluate(
      ({ BrowserWindow }) =>
        new Promise((resolve) => {
          const { webContents } = BrowserWindow.getAllWindows()[0]
          webContents.once('render-process-gone', () => resolve(null))
          process.kill(webContents.getOSProcessId(), 'SIGKILL')
        }),
    )
  },
  /** The app keeps its worker to itself, so it is caught as it is sent the next request. */
  async worker(app) {
    await app.evaluate(
      () =>
        new Promise((resolve) => {
          const { prototype } = process.mainModule.require('node:worker_threads').Worker
          const { postMessage } = prototype
          prototype.postMessage = function () {
            prototype.postMessage = postMessage
            resolve(this.terminate())
          }
        }),
    )
  },
}

test('the renderer and the worker crash, and come back', async ({ stepwatch, openApp }) => {
  const trainer = await new Trainer(stepwatch, 'launched').launch()
  const { app } = await openApp()
  await expect.poll(() => stepInWindow(app)).toBeGreaterThan(0)
  for (let round = 0; round < sized(1, 5); round++) {
    for (const [name, crash] of Object.entries(CRASHES)) {
      await crash(app)
      const printed = stepwatch.log({ source: trainer }).split('\n').length
      await expect.poll(() => stepInWindow(app), name).toBeGreaterThan(printed + 10)
    }
  }
  const { steps } = await trainer.finishWithWholeLog()
  await expect.poll(() => stepInWindow(app)).toBe(steps)
  await stepwatch.json('wait', trainer.name)
  await expectSound(stepwatch, [trainer.path])
})

test('a damaged catalog is replaced from the window', async ({ stepwatch, openApp }) => {
  await stepwatch.json('add', stepwatch.write('a.log', stepLines(1, 5)))
  await stepwatch.json('catalog backup')
  damageHeader(join(stepwatch.home, 'catalog.sqlite'))
  const { page } = await openApp()
  await expect(page.getByRole('heading', { name: 'The catalog is damaged' })).toBeVisible()
  await page.getByRole('button', { name: 'Restore backup' }).click()
  await expect.poll(() => shownStep(page)).toBe(5)
})
