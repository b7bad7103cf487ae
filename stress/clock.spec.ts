import { connectBox } from '../e2e/support/ssh-server'
import { finishAll, openApp } from './support/app'
import { fakeClock, HOUR, someJump } from './support/fake-clock'
import { expect, test } from './support/fixtures'
import { sized } from './support/plan'
import { expectSound } from './support/soundness'
import { Trainer } from './support/trainers'

test('the clock jumps both ways', async ({ stepwatch, box, dice }) => {
  // The remote host keeps the true time.
  await connectBox(stepwatch, box, 'builtin')
  const there = await new Trainer(stepwatch, 'there').logTo('there/train.log')
  const setAhead = fakeClock(stepwatch)
  const here = await new Trainer(stepwatch, 'here').logTo('here/train.log')
  const launched = await new Trainer(stepwatch, 'launched').launch()
  const trainers = [launched, here, there]
  await stepwatch.json('add', here.path, `box:${there.path}`)
  const app = await openApp(stepwatch)
  for (const trainer of trainers) await app.follows(trainer)

  const later = Array.from({ length: sized(0, 14) }, () => someJump(dice))
  for (const seconds of [24 * HOUR, -24 * HOUR, ...later]) {
    setAhead(seconds)
    const secondsAhead = async () => ((await app.run(here)).updatedAt - Date.now()) / 1000
    await expect.poll(secondsAhead).toBeCloseTo(seconds, -1)
    for (const trainer of trainers) await app.follows(trainer)
    const ageThere = async () => ((await app.run(there)).updatedAt - Date.now()) / 1000 - seconds
    await expect.poll(async () => Math.abs(await ageThere())).toBeLessThan(90)
  }

  await finishAll(app, trainers)
  await app.close()
  expect(app.output.stderr).toBe('')
  await expectSound(
    stepwatch,
    trainers.map(({ path }) => path),
  )
})
