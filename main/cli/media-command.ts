// `stepwatch media`.
import { mkdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { formatCount, plural } from '@shared/display'
import { UsageError } from '@shared/errors'
import { MEDIA_WORDS, type MediaItem, type MediaSummary } from '@shared/media'
import { currentRun, withMonitor, type Ask } from './client'
import { mediaRows } from './describe'
import { harmless, print, printJson, statusLine, table, warn } from './terminal'
import { withWholeFiles, type WriteWhole } from './whole-files'

interface MediaOptions {
  output?: string
  /** In MiB. */
  budget?: number
  json?: boolean
}

type ListedItem = MediaItem & Pick<MediaSummary, 'key' | 'kind'> & { file?: string }

const EXTENSIONS = new Map([
  ['plain', 'txt'],
  ['jpeg', 'jpg'],
  ['mpeg', 'mp3'],
])

/** A key is the user's text, and must name nothing outside the folder. */
const safeName = (key: string) => key.replace(/[^\p{L}\p{N}_-]+/gu, '_').slice(0, 80) || '_'

/** A folder for each key, with files named by step. */
async function save(
  ask: Ask,
  items: ListedItem[],
  folder: string,
  writeWhole: WriteWhole,
): Promise<void> {
  const taken = new Set<string>()
  for (const [at, item] of items.entries()) {
    statusLine.show(`Writing ${formatCount(at + 1)} of ${plural(items.length, 'file')}`)
    const [contents] = item.hash ? await ask('media.read', { hashes: [item.hash] }) : []
    if (!contents) continue
    const subtype = contents.type.replace(/^.*\/(x-)?/, '')
    const stem = join(folder, safeName(item.key), `step-${String(item.step).padStart(6, '0')}`)
    for (let number = 1; !item.file || taken.has(item.file.toLowerCase()); number++)
      item.file = `${stem}${number > 1 ? `-${number}` : ''}.${EXTENSIONS.get(subtype) ?? subtype}`
    taken.add(item.file.toLowerCase())
    await mkdir(join(item.file, '..'), { recursive: true })
    await writeWhole(item.file, (file) => file.writeFile(contents.base64, 'base64'))
  }
  statusLine.clear()
}

export function mediaCommand(
  reference: string,
  key: string | undefined,
  options: MediaOptions,
): Promise<number> {
  return withMonitor(async (ask) => {
    let run = await currentRun(ask, reference)
    if (options.budget !== undefined) {
      await ask('media.setBudget', { run: run.id, bytes: options.budget * 1024 ** 2 })
      await ask('runs.read', { runs: [run.id] })
      run = await ask('runs.get', { run: run.id })
    }
    const chosen = run.media.filter((one) => key === undefined || one.key === key)
    if (key !== undefined && chosen.length === 0) {
      const keys = run.media.slice(0, 20).map((one) => one.key)
      throw new UsageError(
        `${run.name} has no media "${key}". ${keys.length > 0 ? `It has: ${keys.join(', ')}.` : 'It has none at all.'}`,
      )
    }
    if (!options.json) run.mediaNotes.forEach((note) => warn(note))
    if (key === undefined && !options.output) {
      if (options.json) printJson(chosen)
      else
        print(
          chosen.length > 0
            ? table([['KEY', 'ITEMS', 'AT', 'SIZE'], ...mediaRows(chosen)])
            : `${harmless(run.name)} has no media.${options.budget === undefined ? '' : ' Its budget is saved.'}`,
        )
      return 0
    }

    const items: ListedItem[] = []
    for (const { key: own, kind } of chosen)
      for (const item of await ask('media.list', { run: run.id, key: own, kind }))
        items.push({ key: own, kind, ...item })
    const { output } = options
    if (output) await withWholeFiles((writeWhole) => save(ask, items, resolve(output), writeWhole))
    if (options.json) printJson(items)
    else if (output)
      print(
        `Wrote ${plural(items.filter(({ file }) => file).length, 'file')} to ${harmless(resolve(output))}.`,
      )
    else
      print(
        table([
          ['STEP', 'KIND', 'CAPTION'],
          ...items.map(({ step, kind, caption }) => [
            String(step),
            MEDIA_WORDS[kind],
            caption ?? '',
          ]),
        ]),
      )
    return 0
  })
}
