import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { Catalog } from '../main/catalog/catalog'
import { finishAll, openApp } from './support/app'
import { textBacklog } from './support/backlog'
import { expect, test } from './support/fixtures'
import { Dice, sized } from './support/plan'
import { expectSound, withCatalog } from './support/soundness'
import { Trainer } from './support/trainers'

const WRITERS = 8
/** Well below the ten seconds after which any lease expires. */
const AT_ONCE = { timeout: 6000 }

test('the app and eight commands write at once', async ({ stepwatch }) => {
  const shared = textBacklog(stepwatch, 'shared/train.log')
  const limits = []

  async function write(number) {
    const dice = new Dice(`writer ${number}`)
    const own = textBacklog(stepwatch, `writer-${number}/train.log`)
    const succeed = async (...words) =>
      expect(await stepwatch.run(words), words.join(' ')).toMatchObject({ status: 0, stderr: '' })

    for (let round = 0; round < sized(1, 12); round++) {
      for (const backlog of [own, shared]) backlog.grow(100 + dice.below(sized(2000, 8000)), dice)
      await succeed('add', own.path, shared.path)
      const rule = ['rules', 'add', 'loss', '--above', `${1000 * (number + 1) + round}`]
      const words = dice.pick([rule, ['ls'], ['show', 'last']])
      await succeed(...words)
      if (words === rule) limits.push(Number(rule[4]))
    }
    own.finish()
    return own
  }

  // They also race to create the catalog.
  const [app, trainer, ...logs] = await Promise.all([
    openApp(stepwatch),
    new Trainer(stepwatch, 'launched').launch(),
    ...Array.from({ length: WRITERS }, (_, number) => write(number)),
  ])
  shared.finish()
  await finishAll(app, [trainer])
  for (const log of [shared, ...logs]) await app.showsEnd(log, log.step)
  expect((await app.ask('rules.list')).map(({ value }) => value).sort()).toEqual(limits.sort())
  await app.close()
  expect(app.output.stderr).toBe('')
  await expectSound(
    stepwatch,
    [trainer, shared, ...logs].map(({ path }) => path),
  )
})

const holderOf = (stepwatch) =>
  withCatalog(stepwatch, ({ database }) => {
    const lease = database.get('SELECT holder FROM leases')
    return lease && JSON.parse(lease.holder).pid
  })

async function openHolder(stepwatch, trainer) {
  const holder = await openApp(stepwatch)
  await holder.follows(trainer)
  expect(holderOf(stepwatch)).toBe(holder.child.pid)
  return holder
}

test("a lease's holder is killed, and another takes over at once", async ({ stepwatch, dice }) => {
  const trainer = await new Trainer(stepwatch, 'launched').launch()
  let holder = await openHolder(stepwatch, trainer)
  for (let round = 0; round < sized(1, 15); round++) {
    const heir = await openApp(stepwatch)
    await pause(dice.below(300))
    holder.child.kill('SIGKILL')
    await expect.poll(() => holderOf(stepwatch), AT_ONCE).toBe(heir.child.pid)
    await heir.follows(trainer)
    holder = heir
  }
  await finishAll(holder, [trainer])
  await expectSound(stepwatch, [trainer.path])
})

/** Pauses the process at a moment when it does not hold the catalog's write lock. */
async function pauseBetweenTransactions({ home }, child) {
  const catalog = Catalog.open(join(home, 'catalog.sqlite'), 100)
  await expect(async () => {
    child.kill('SIGCONT')
    await pause(10)
    child.kill('SIGSTOP')
    await pause(50)
    catalog.database.write(() => {})
  }).toPass({ intervals: [0] })
  catalog.close()
}

test("a lease's holder is paused, and writes nothing stale when it wakes", async ({
  stepwatch,
}) => {
  const trainer = await new Trainer(stepwatch, 'launched').launch()
  let holder = await openHolder(stepwatch, trainer)
  let heir = await openApp(stepwatch)
  for (let round = 0; round < sized(1, 4); round++) {
    await pauseBetweenTransactions(stepwatch, holder.child)
    await heir.follows(trainer)
    holder.child.kill('SIGCONT')
    await holder.follows(trainer)
    expect(holderOf(stepwatch)).toBe(heir.child.pid)
    ;[holder, heir] = [heir, holder]
  }
  await finishAll(heir, [trainer])
  expect(holder.output.stderr + heir.output.stderr).toBe('')
  await expectSound(stepwatch, [trainer.path])
})
