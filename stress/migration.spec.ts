import { mkdirSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { ROOT, Stepwatch } from '../e2e/support/stepwatch'
import { expect, test } from './support/fixtures'
import { sized } from './support/plan'
import { mountSmallDisk } from './support/small-disk'
import { contentsByPath, expectWhole, withCatalog } from './support/soundness'

const RELEASED = gunzipSync(readFileSync(join(ROOT, 'main/testing/fixtures/catalog-1.sqlite.gz')))
const KILLS = sized(2, 60)

function putReleased(home) {
  mkdirSync(join(home, 'backups'), { recursive: true })
  writeFileSync(join(home, 'catalog.sqlite'), RELEASED)
}

async function expectMigrated(stepwatch) {
  const undisturbed = new Stepwatch()
  putReleased(undisturbed.home)
  const expected = withCatalog(undisturbed, contentsByPath)
  await undisturbed.dispose()
  expect(Object.keys(expected)).toHaveLength(4)
  withCatalog(stepwatch, expectWhole)
  expect(withCatalog(stepwatch, contentsByPath)).toEqual(expected)
}

test(`${KILLS} kills during the first release's migration`, async ({ stepwatch, dice }) => {
  for (let kill = 0; kill < KILLS; kill++) {
    rmSync(stepwatch.home, { recursive: true, force: true })
    putReleased(stepwatch.home)
    // The backup comes first, and the migration within milliseconds of it.
    const backups = watch(join(stepwatch.home, 'backups'))
    const { child, ended } = stepwatch.start(['ls', '--watch'])
    await once(backups, 'change')
    backups.close()
    await pause(dice.below(30))
    child.kill('SIGKILL')
    await ended
    await expectMigrated(stepwatch)
  }
})

test('a migration that finds the disk full says so, and loses nothing', async ({ stepwatch }) => {
  const disk = await mountSmallDisk(stepwatch, 8 * 1024 ** 2)
  putReleased(disk.inside)
  disk.fill()
  expect(await stepwatch.run(['ls'])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/full|no space/),
  })
  disk.free()
  expect(await stepwatch.json('ls')).not.toEqual([])
  disk.copyOut()
  await expectMigrated(stepwatch)
})
