import { setTimeout as pause } from 'node:timers/promises'
import { openApp } from './support/app'
import { textBacklog } from './support/backlog'
import { expect, test } from './support/fixtures'
import { sized } from './support/plan'
import { mountSmallDisk } from './support/small-disk'
import { expectSound } from './support/soundness'
import { Trainer } from './support/trainers'

test("the catalog's disk fills up, and is freed", async ({ stepwatch, dice }) => {
  const disk = await mountSmallDisk(stepwatch)
  const launched = await new Trainer(stepwatch, 'launched').launch()
  const outside = await new Trainer(stepwatch, 'outside').logTo('outside/train.log')
  const backlog = textBacklog(stepwatch, 'backlog/train.log').grow(10, dice)
  await stepwatch.json('add', outside.path, backlog.path)

  let app
  for (let round = 0; round < sized(2, 10); round++) {
    const startsOnFullDisk = round % 2 === 1
    await app?.close()
    if (startsOnFullDisk) disk.fill()
    app = await openApp(stepwatch)
    if (!startsOnFullDisk) {
      await app.follows(outside)
      disk.fill()
    }
    // The catalog's files have some room inside them, which the backlog uses up.
    const complaints = () => backlog.grow(3000, dice) && app.output.stderr
    await expect.poll(complaints).toContain('its disk is full')
    if (!startsOnFullDisk) expect(await app.runs()).toHaveLength(3)

    await pause(dice.below(sized(300, 4000)))
    backlog.endRecord()
    disk.free()
    // No request is sent yet, since that would prod it.
    const freedAt = Date.now()
    await expect.poll(disk.lastCommit, { intervals: [100] }).toBeGreaterThan(freedAt)
    await app.follows(launched)
    await expect.poll(async () => (await app.run(backlog)).step).toBe(backlog.step)
    expect(app.output.stderr).not.toContain('The monitor failed')
  }

  backlog.finish()
  await app.showsEnd(backlog, backlog.step)
  await app.showsEnd(outside, (await outside.finishWithWholeLog()).steps)
  // Its log was on the full disk, and so has gaps.
  await app.showsEnd(launched, (await launched.finish()).steps)
  await app.close()
  disk.copyOut()
  await expectSound(stepwatch, [launched.path, outside.path, backlog.path])
})

test('a disk with little room takes an import that writes more than that', async ({
  stepwatch,
  dice,
}) => {
  const disk = await mountSmallDisk(stepwatch, 8 * 1024 ** 2)
  // Each run takes several commits, and each commit adds its pages to the write-ahead log anew.
  const paths = Array.from(
    { length: 200 },
    (_, run) => textBacklog(stepwatch, `runs/${run}.log`).grow(20, dice).path,
  )
  expect(await stepwatch.json('add', stepwatch.path('runs'))).toHaveLength(paths.length)
  disk.copyOut()
  await expectSound(stepwatch, paths)
})
