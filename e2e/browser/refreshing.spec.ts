import { chart, isDrawn, shownStep } from '../support/screens'
import { expect, stepLines, test } from '../support/stepwatch'

async function serveLog(stepwatch) {
  await stepwatch.run(['add', stepwatch.write('run.log', stepLines(1, 100))])
  return (await stepwatch.serve()).url
}

const append = (stepwatch, step) => stepwatch.write('run.log', stepLines(step, step), { flag: 'a' })

/** Holds each reply until the test calls its `release`. */
async function holdReplies(page, name) {
  const held = []
  await page.route(`**/api/${name}`, async (route) => {
    const response = await route.fetch()
    held.push({ asked: route.request().postDataJSON(), release: () => route.fulfill({ response }) })
  })
  return held
}

test('under a live run a slow reply is shown, and one request follows it', async ({
  stepwatch,
  page,
}) => {
  await page.goto(await serveLog(stepwatch))
  await isDrawn(chart(page, 'loss'))
  const held = await holdReplies(page, 'runs.get')
  for (let step = 101; step <= 105; step++) {
    append(stepwatch, step)
    await expect(page.locator('.log-tail')).toContainText(`step ${step} `)
    await expect.poll(() => held.length).toBe(1)
  }
  expect(await shownStep(page)).toBe(100)

  await held[0].release()
  await expect.poll(() => shownStep(page)).toBeGreaterThan(100)
  await expect.poll(() => held.length).toBe(2)
  await held[1].release()
  await expect.poll(() => shownStep(page)).toBe(105)
})

test('of the filters typed during a slow reply, only the last is sent', async ({
  stepwatch,
  page,
}) => {
  await page.goto(`${await serveLog(stepwatch)}#/runs`)
  await expect(page.locator('.run-count')).toHaveText('1 run')
  const held = await holdReplies(page, 'runs.table')
  await page.getByLabel('Filter runs').pressSequentially('other')
  await expect.poll(() => held.length).toBe(1)
  await expect(page.locator('.run-count')).toHaveText('1 run')

  await held[0].release()
  await expect.poll(() => held[1]?.asked.filter).toBe('other')
  await expect(page.locator('.run-count')).toHaveText('1 run')
  await held[1].release()
  await expect(page.locator('.run-count')).toHaveText('0 runs')
})

test('what changed while the event stream was down shows when it is back', async ({
  stepwatch,
  page,
}) => {
  await page.route('**/events', (route) => route.abort())
  await page.goto(await serveLog(stepwatch))
  await isDrawn(chart(page, 'loss'))
  await expect(page.locator('.connection-lost')).toBeVisible()
  append(stepwatch, 101)
  await expect.poll(async () => (await stepwatch.json('show', 'last')).step).toBe(101)

  await page.unrouteAll()
  await expect.poll(() => shownStep(page)).toBe(101)
  await expect(page.locator('.log-tail')).toContainText('step 101 ')
})
