// `stepwatch catalog`.
import { resolve } from 'node:path'
import type { Backup } from '@shared/catalog-trouble'
import { formatAgo, formatBytes, plural } from '@shared/display'
import { messageOf } from '@shared/errors'
import { LOCAL } from '@shared/model'
import { DamageError, withMonitor } from './client'
import { harmless, print, printJson } from './terminal'

interface Options {
  json?: boolean
}

/** These must work on a catalog that cannot be opened. */
const LAZY = { catalog: 'lazy' } as const

export function checkCatalog({ json }: Options): Promise<number> {
  return withMonitor(async (ask) => {
    await ask('catalog.check', {})
    const { path, backups } = await ask('catalog.describe', {})
    const made = backups[0] && formatAgo(backups[0].madeAt, Date.now())
    if (json) printJson({ path, backups })
    else print(`${path} is whole. ${made ? `Last backup: ${made}.` : 'It has no backup.'}`)
    return 0
  })
}

export function backUpCatalog({ json, rolling }: Options & { rolling?: boolean }): Promise<number> {
  return withMonitor(async (ask) => {
    const backup = await ask('catalog.backUp', { isRolling: rolling })
    if (json) printJson(backup)
    else print(`Wrote ${backup.path} (${formatBytes(backup.bytes)}).`)
    return 0
  })
}

const usableBackups = () => withMonitor((ask) => ask('catalog.backups', {}), LAZY)

const describeBackup = ({ path, madeAt, bytes }: Backup) =>
  `${path} (${formatAgo(madeAt, Date.now())}, ${formatBytes(bytes)})`

export async function listBackups({ json }: Options): Promise<number> {
  const backups = await usableBackups()
  if (json) printJson(backups)
  else print(backups.map(describeBackup).join('\n') || 'There is no backup.')
  return 0
}

async function replace(backup: string | undefined, { json }: Options): Promise<number> {
  const { setAsideIn, leftBehind } = await withMonitor(
    (ask) => ask('catalog.restore', { backup }),
    LAZY,
  )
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

export const resetCatalog = (options: Options): Promise<number> => replace(undefined, options)

export async function restoreCatalog(file: string | undefined, options: Options): Promise<number> {
  if (file) return replace(resolve(file), options)
  const [newest, ...older] = await usableBackups()
  if (!newest)
    throw new Error(
      'There is no backup that this version can use. Name a file, or start afresh with: stepwatch catalog reset',
    )
  try {
    return await replace(newest.path, options)
  } catch (error) {
    if (!(error instanceof DamageError) || older.length === 0) throw error
    const advice = `${messageOf(error)} Name an older one: stepwatch catalog restore FILE`
    throw new Error([advice, ...older.map(describeBackup)].join('\n  '), { cause: error })
  }
}
