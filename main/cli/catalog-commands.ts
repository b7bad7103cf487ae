// `stepwatch catalog`.
import { resolve } from 'node:path'
import type { Backup } from '@shared/catalog-trouble'
import { formatAgo, formatBytes, plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import { usableBackups } from '../catalog/backups'
import { troubleOf } from '../catalog/trouble'
import { homeAt } from '../hosts/local/home'
import { restoreCatalog as restore } from '../monitor/runtime/restoring'
import { harmless, print, printJson } from './terminal'
import { withMonitor } from './with-monitor'

interface Options {
  json?: boolean
}

export function checkCatalog({ json }: Options): Promise<number> {
  return withMonitor(async ({ catalog: { database } }) => {
    database.requireWhole()
    const backups = usableBackups(database.path)
    if (json) printJson({ path: database.path, backups })
    else {
      const made = backups[0] && formatAgo(backups[0].madeAt, Date.now())
      print(`${database.path} is whole. ${made ? `Last backup: ${made}.` : 'It has no backup.'}`)
    }
    return 0
  })
}

export function backUpCatalog({ json, rolling }: Options & { rolling?: boolean }): Promise<number> {
  return withMonitor(async ({ catalog }) => {
    const backup = catalog.database.backUp({ isRolling: rolling })
    if (json) printJson(backup)
    else print(`Wrote ${backup.path} (${formatBytes(backup.bytes)}).`)
    return 0
  })
}

const describeBackup = ({ path, madeAt, bytes }: Backup) =>
  `${path} (${formatAgo(madeAt, Date.now())}, ${formatBytes(bytes)})`

export function listBackups({ json }: Options): number {
  const backups = usableBackups(homeAt().catalog)
  if (json) printJson(backups)
  else print(backups.map(describeBackup).join('\n') || 'There is no backup.')
  return 0
}

function replace(backup: string | undefined, { json }: Options): number {
  const { setAsideIn, leftBehind } = restore(homeAt(), backup)
  if (json) {
    printJson({ setAsideIn, restored: backup ?? null, leftBehind })
    return 0
  }
  print(backup ? `Restored ${backup}.` : 'Stepwatch starts with a new catalog.')
  if (setAsideIn) print(`The old catalog is kept in ${setAsideIn}.`)
  if (setAsideIn && !leftBehind)
    print(
      'It cannot be read. Runs that you launched come back; others that it held must be added again.',
    )
  if (leftBehind?.length)
    print(`Only it has ${plural(leftBehind.length, 'run')}, which you can add again:`)
  for (const { name, host, path } of leftBehind ?? [])
    print(harmless(`  ${name}  ${host === LOCAL ? '' : `${host}:`}${path}`))
  return 0
}

export const resetCatalog = (options: Options): number => replace(undefined, options)

export function restoreCatalog(file: string | undefined, options: Options): number {
  if (file) return replace(resolve(file), options)
  const [newest, ...older] = usableBackups(homeAt().catalog)
  if (!newest)
    throw new Error(
      'There is no backup that this version can use. Name a file, or start afresh with: stepwatch catalog reset',
    )
  try {
    return replace(newest.path, options)
  } catch (error) {
    if (troubleOf(error) !== 'damaged' || older.length === 0) throw error
    const advice = `${messageOf(error)} Name an older one: stepwatch catalog restore FILE`
    throw new Error([advice, ...older.map(describeBackup)].join('\n  '), { cause: error })
  }
}
