import { spawnSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Workspace } from '../testing/workspace'
import { ownerMark, temporaryFolder } from './drafts'
import { replaceCatalog } from './replacing'

const endedPid = () => spawnSync(process.execPath, ['--version']).pid

test('a temporary folder takes the place of those whose process has ended', () => {
  const workspace = new Workspace()
  const pid = endedPid()
  const abandoned = ['store', 'inspect'].map((kind) => `stepwatch-${kind}-${ownerMark(pid)}-abc`)
  const kept = [
    `stepwatch-store-${ownerMark()}-ofThis`,
    `stepwatch-store-pid${pid}-00000000-ofAnotherMachine`,
    `stranger-${ownerMark(pid)}-abc`,
  ]
  for (const name of [...abandoned, ...kept]) workspace.write(`tmp/${name}/db`, '')
  for (const name of ['TMPDIR', 'TEMP']) vi.stubEnv(name, workspace.path('tmp'))
  onTestFinished(() => vi.unstubAllEnvs())

  const made = basename(temporaryFolder('store'))
  expect(made).toContain(ownerMark())
  expect(readdirSync(workspace.path('tmp')).sort()).toEqual([...kept, made].sort())
})

test.each(['backup', 'restore'])('a %s removes the drafts of stopped ones', (next) => {
  const workspace = new Workspace()
  const draft = `${ownerMark(endedPid())}.part`
  const inUse = `catalog-2.sqlite.${ownerMark()}.part`
  const renamed = `catalog-3.sqlite.${draft}.rescued`
  for (const name of [
    `backups/catalog-1.sqlite.${draft}`,
    `backups/catalog-1.sqlite.${draft}-journal`,
    `catalog.sqlite.${draft}`,
    `backups/${inUse}`,
    `backups/${renamed}`,
  ])
    workspace.write(`.home/${name}`, '')

  if (next === 'backup') workspace.monitor.catalog.database.backUp()
  else {
    workspace.monitor.close()
    replaceCatalog(workspace.home.catalog)
  }
  const names = readdirSync(workspace.home.folder, { recursive: true }).map((one) => basename(one))
  expect(names.filter((name) => name.includes('.part')).sort()).toEqual([inUse, renamed])
})
