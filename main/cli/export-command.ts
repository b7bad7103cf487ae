// `stepwatch export`.
import { once } from 'node:events'
import { fstatSync, realpathSync, statSync } from 'node:fs'
import type { FileHandle } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { ComparedBy } from '@shared/comparison'
import { formatBytes, formatPercent, plural } from '@shared/display'
import { codeOf, UsageError } from '@shared/errors'
import type { ExportFormat } from '@shared/export'
import { requireChoice, someRuns, type WhereOption } from './choosing'
import { withMonitor, type Ask } from './client'
import { harmless, print, printJson, statusLine } from './terminal'
import { withWholeFiles, writeOpened } from './whole-files'

interface ExportOptions extends WhereOption {
  system?: boolean
  format: ExportFormat
  output?: string
  media?: string[]
  by?: ComparedBy
  metric?: string
  json?: boolean
}

type Slices = AsyncGenerator<{ bytes: Buffer; share: number }>

const QUIET_PIPE_MS = 1000
const NOT_FOR_A_TERMINAL: Partial<Record<ExportFormat, string>> = {
  bundle: 'A bundle is a zip file',
  html: 'A report is a web page',
  parquet: 'Parquet is a binary file',
}
const REFUSALS: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EROFS: 'its disk is read-only',
  ENOSPC: 'its disk is full',
  EDQUOT: 'its disk is full',
}

function realPathOf(path: string): string {
  return statSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(realpathSync.native(dirname(path)), basename(path))
}

async function* slicesOf(ask: Ask, download: string): Slices {
  for (let isLast = false; !isLast;) {
    const slice = await ask('exports.read', { download })
    isLast = slice.isLast
    yield { bytes: Buffer.from(slice.base64, 'base64'), share: slice.share }
  }
}

const showShare = (share: number) => statusLine.show(`Exporting ${formatPercent(share)}`)

async function writeTo(file: FileHandle, slices: Slices): Promise<number> {
  let size = 0
  for await (const { bytes, share } of slices) {
    showShare(share)
    // A signal is handled only when the event loop turns.
    await (bytes.length > 0 ? file.writeFile(bytes) : nextTurn())
    size += bytes.length
  }
  return size
}

/** A pipe's reader may print to the terminal too, so a short export through one draws nothing. */
async function writeToStdout(slices: Slices): Promise<void> {
  const { stdout } = process
  const quietUntil = fstatSync(stdout.fd).isFile() ? 0 : performance.now() + QUIET_PIPE_MS
  for await (const { bytes, share } of slices) {
    if (!stdout.isTTY && performance.now() > quietUntil) showShare(share)
    if (!stdout.write(bytes)) await once(stdout, 'drain')
  }
}

async function save(ask: Ask, path: string, slices: Slices): Promise<number> {
  const write = (file: FileHandle) => writeTo(file, slices)
  try {
    // A pipe or a device is written to, not replaced.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
      return await writeOpened(path, 'w', write)
    const target = realPathOf(path)
    await ask('exports.checkTarget', { path: target })
    return await withWholeFiles((writeWhole) => writeWhole(target, write))
  } catch (error) {
    const refusal = REFUSALS[codeOf(error) ?? '']
    throw refusal ? new Error(`${path} cannot be written: ${refusal}.`, { cause: error }) : error
  }
}

export function exportCommand(references: string[], options: ExportOptions): Promise<number> {
  requireChoice(references, options)
  const { output = '-', media, by, metric } = options
  const wantsJson = output === '-' ? options.json : output.endsWith('.json')
  const format = options.format === 'passport' && wantsJson ? 'passport-json' : options.format
  const unreadable = NOT_FOR_A_TERMINAL[format]
  if (unreadable && output === '-' && process.stdout.isTTY)
    throw new UsageError(`${unreadable}. Name one with -o, or redirect the output.`)
  if (format !== 'html' && (media?.length || by || metric))
    throw new UsageError('--media, --by and --metric are for --format html.')
  return withMonitor(async (ask) => {
    const ids = (await someRuns(ask, references, options)).map(({ id }) => id)
    const { download, runs } = await ask('exports.start', {
      runs: ids,
      format,
      media,
      withSystem: options.system,
      compared: { by, metric },
    })
    const slices = slicesOf(ask, download)
    if (output === '-') {
      await writeToStdout(slices)
      return 0
    }
    const path = resolve(output)
    const bytes = await save(ask, path, slices)
    statusLine.clear()
    if (options.json) printJson({ path, format, runs, bytes })
    else print(`Wrote ${plural(runs.length, 'run')} to ${harmless(path)} (${formatBytes(bytes)}).`)
    return 0
  })
}
