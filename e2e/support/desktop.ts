import { _electron } from '@playwright/test'
import { ROOT, test as base } from './stepwatch'

export const ELECTRON = process.env.STEPWATCH_TEST_ELECTRON

export const test = base.extend({
  openApp: async ({ stepwatch }, use) => {
    const apps = []
    await use(async (env = {}, words = []) => {
      const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
      const app = await _electron.launch({
        executablePath: ELECTRON,
        args: [...flags, ROOT, ...words],
        env: { ...stepwatch.env, ...env },
      })
      apps.push(app)
      return {
        app,
        page: words.includes('--in-tray') ? null : await app.firstWindow(),
        pid: await app.evaluate(() => process.pid),
      }
    })
    for (const app of apps) await app.close().catch(() => {})
  },
})
