import AxeBuilder from '@axe-core/playwright'
import { apiOf } from '../support/api'
import { expect, test } from '../support/stepwatch'
import { addAndDelete, sweepOf } from '../support/sweep'

for (const colorScheme of ['light', 'dark']) {
  test(`no screen has a serious axe finding, ${colorScheme}`, async ({ stepwatch, page }) => {
    const { url } = await stepwatch.serve()
    const findings = []
    async function check(name, readySign) {
      await expect(page.locator(readySign).first()).toBeVisible()
      const axe = new AxeBuilder({ page }).setLegacyMode()
      // The themes differ only in their colours.
      if (colorScheme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block'])
      const { violations } = await axe.analyze()
      for (const { id, impact, nodes } of violations)
        if (impact === 'serious' || impact === 'critical')
          findings.push(
            `${name}: ${id}: ${nodes[0].html.slice(0, 120)}: ${nodes[0].failureSummary}`,
          )
    }
    async function checkTabs(screen, signs) {
      for (const [name, sign] of Object.entries(signs)) {
        await page.getByRole('tab', { name, exact: true }).click()
        await check(`${screen} ${name}`, sign)
      }
    }
    async function checkDialog(key) {
      await page.keyboard.press(key)
      await check(`dialog of ${key}`, 'dialog')
      await page.keyboard.press('Escape')
    }

    await page.emulateMedia({ colorScheme })
    await page.goto(url)
    await check('welcome', '.welcome')
    const ids = await addAndDelete(stepwatch, sweepOf(3))
    await page.goto(`${url}#/run/${ids['gpt-0']}`)
    await checkTabs('run', {
      Charts: '.pointer',
      Efficiency: '.facts',
      Log: '.log-row',
      System: '.tab-panel:not([data-hidden])',
      Config: '.pairs',
    })
    await page.getByRole('tab', { name: 'Log', exact: true }).click()
    await page.getByRole('button', { name: 'How it was read' }).click()
    await check('how it was read', '.reading-kind')
    for (const key of ['e', 'x', 'n', '?', 'Control+k']) await checkDialog(key)

    await page.keyboard.press('1')
    await page.getByLabel('Select all').check()
    await checkTabs('all runs', { Table: '.run-name', Chart: '.pointer', 'Search logs': 'form' })
    await page.keyboard.press('c')
    await checkTabs('compare', {
      Overlay: '.pointer',
      'Side by side': '.pane',
      Logs: '.log-row',
      Scatter: 'circle',
    })
    await page.keyboard.press('3')
    await check('hosts', '.host-card')
    await page.keyboard.press('4')
    await check('jobs', '.empty-state')
    await page.getByRole('button', { name: 'Submit a job…' }).click()
    await check('submit', 'dialog')
    await page.keyboard.press('Escape')
    await apiOf(url)('runs.start', { command: ['false'], cwd: stepwatch.folder })
    await page.keyboard.press('5')
    await check('alerts', '.alerts-screen .card')
    await apiOf(url)('runs.delete', { runs: [ids['gpt-0']] })
    await page.getByRole('button', { name: 'Trash' }).click()
    await check('trash', '.trash li')
    await stepwatch.json('alerts add', 'http://127.0.0.1/never-called')
    await page.keyboard.press('Control+,')
    await check('settings', '.settings-list li')
    expect(findings).toEqual([])
  })
}
