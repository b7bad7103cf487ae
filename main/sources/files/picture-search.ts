// Walks folders for pictures, within limits. Past a limit, the latest steps are the ones kept.
import { formatCount } from '@shared/display'
import { unlessUnreachable, type Host } from '../../hosts/host'
import { Listing, listingOf } from './listing'

/** `pictures` is for one folder. Folders with a step and without count apart, so that neither kind crowds out the other. */
export const PICTURE_LIMITS = { folders: 2000, pictures: 50_000 }
const MAX_DEPTH = 4
const FOLDERS_AT_ONCE = 200

/** Names are relative to the search's root, with `/` between their parts. */
export interface PictureRules {
  mayOpen(names: string[]): boolean
  /** The names of a folder's files that may count. */
  filesOf(listing: Listing): string[]
  /** In a folder with too many pictures, any other is taken for part of a dataset. */
  isSample(name: string): boolean
  stepOf(name: string): number | undefined
}

/** A folder of which a part was left out. */
export interface PictureGap {
  folder: string
  note: string
}

interface Subfolder {
  names: string[]
  /** Infinite if it has none, since it may hold any. */
  step: number
}

const latestFirst = (a: { step: number }, b: { step: number }) =>
  a.step === b.step ? 0 : b.step - a.step

export async function searchPictures(
  host: Host,
  root: string,
  rules: PictureRules,
  limits = PICTURE_LIMITS,
): Promise<{ names: string[]; gaps: PictureGap[] }> {
  const found = new Map<string, string[]>()
  const gaps = new Map<string, PictureGap>()
  const foldersLeft = { withStep: limits.folders, others: limits.folders }

  function noteGap(names: string[], what: string): void {
    const note = `${names.join('/') || host.paths.basename(root)}/ has ${what}.`
    if (!gaps.has(note)) gaps.set(note, { folder: host.paths.join(root, ...names), note })
  }

  function withinLimit(folder: string[], files: string[]): string[] {
    if (files.length <= limits.pictures) return files
    const samples = files.filter(rules.isSample)
    if (samples.length > limits.pictures)
      noteGap(
        folder,
        `too many pictures: only the latest ${formatCount(limits.pictures)} are taken`,
      )
    return samples
      .map((name) => ({ name, step: rules.stepOf(name) ?? -1 }))
      .sort(latestFirst)
      .slice(0, limits.pictures)
      .map(({ name }) => name)
  }

  /** Returns its subfolders that are to be opened. */
  async function open({ names, step }: Subfolder): Promise<Subfolder[]> {
    const hasStep = step !== Infinity
    if (foldersLeft[hasStep ? 'withStep' : 'others']-- <= 0) {
      const searched = `${hasStep ? 'the latest ' : ''}${formatCount(limits.folders)}`
      // One note serves all that lies under a folder of the root.
      const top = names.length > 1 ? names.slice(0, 1) : []
      noteGap(top, `too many folders: only ${searched} are searched for pictures`)
      return []
    }
    const folder = host.paths.join(root, ...names)
    const listing = await listingOf(host, folder).catch(unlessUnreachable(new Listing([])))
    const prefix = names.map((name) => `${name}/`).join('')
    const files = rules.filesOf(listing).map((name) => prefix + name)
    found.set(prefix, withinLimit(names, files).sort())
    return listing.subfolders
      .filter((name) => names.length < MAX_DEPTH && !name.startsWith('.'))
      .map((name) => [...names, name])
      .filter(rules.mayOpen)
      .map((inner) => ({ names: inner, step: rules.stepOf(`${inner.join('/')}/`) ?? Infinity }))
  }

  let waiting: Subfolder[] = [{ names: [], step: Infinity }]
  while (waiting.length > 0) {
    const inner = await Promise.all(waiting.splice(0, FOLDERS_AT_ONCE).map(open))
    if (inner.some(({ length }) => length > 0))
      waiting = [...inner.flat(), ...waiting].sort(latestFirst)
  }
  return {
    names: [...found.keys()].sort().flatMap((prefix) => found.get(prefix)!),
    gaps: [...gaps.values()],
  }
}
