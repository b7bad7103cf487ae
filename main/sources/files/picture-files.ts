// Finds the sample pictures that a job saves, by the names of their folders and the steps in their own.
import type { MediaKind } from '@shared/media'
import { unlessUnreachable, type Host } from '../../hosts/host'
import { epochInName, stepInName } from '../../model/checkpoint-names'
import { groupBy } from '../../model/group-by'
import { Listing, listingOf } from './listing'

export interface PictureFile {
  path: string
  /** An image, unless it is set. */
  kind?: MediaKind
  key: string
  step: number
  byEpoch: boolean
  /** Set where a step has several. */
  caption: string | null
}

const MAX_DEPTH = 4
const MAX_FOLDERS = 2000
/** `images` alone is more often a dataset. */
const FOLDER =
  /^([a-z]+[-_])?(samples?|generated|generations?|vis|viz|visuali[sz]ations?|previews?|recon|reconstructions?|plots?|figures?|figs|outputs?|results)\d?([-_][a-z]+)?$|^gen$|^(gen|fake|val|validation|eval)[-_](images|imgs)$/i
/** `val#sample%step%3%timestamp%…`, with other separators in other versions. */
const OF_MLFLOW = /^(.+?)[%+_]step[%+_](\d+)[%+_]timestamp[%+_]/
const THUMBNAIL = /[%+_]compressed\.webp$/
const COUNTER = /(?:(?<![a-z])(?:global_?step|step|iter(?:ation)?|it|epoch|ep)s?[-_=: ]{0,2})\d+/i
/** `e1_s100` */
const SHORT_COUNTERS = /(?<![a-z\d])e(\d+)[-_]s(\d+)(?![a-z\d])/i
/** These may hold a dataset, so only their subfolders with a step are opened. */
const MAY_HOLD_STEPS = /^(images|imgs|val|validation|eval|test)$/i
const EXTENSION = /\.\w+$/

export const holdsPictures = (name: string): boolean => FOLDER.test(name)

const tidy = (key: string) =>
  key
    .split('/')
    .map((name) => name.replace(/^[-_. ]+|[-_. ]+$/g, '').replace(/([-_])[-_]+/g, '$1'))
    .filter(Boolean)
    .join('/')

/** `name` is relative to the run's folder. Null if it has no number that could be a step. */
function placeOf(name: string): Omit<PictureFile, 'path'> | null {
  const file = name.split('/').at(-1)!
  const [, logged, loggedAt] = OF_MLFLOW.exec(file) ?? []
  if (logged)
    return {
      key: logged.replace(/[#~]/g, '/'),
      step: Number(loggedAt),
      byEpoch: false,
      caption: null,
    }
  const stem = name.replace(EXTENSION, '').replace(SHORT_COUNTERS, 'epoch$1_step$2')
  const [step, epoch] = [stepInName(stem), epochInName(stem)]
  const number = /(?<![a-z\d])\d{1,12}(?![a-z\d])/i.exec(stem)
  if (step === null && epoch === null && !number) return null
  const unnumbered = stem
    .replace(new RegExp(COUNTER, 'gi'), '')
    .replace(/(?<![a-z\d])\d+(?![a-z\d])/gi, '')
  return {
    key: tidy(unnumbered) || 'samples',
    step: step ?? epoch ?? Number(number![0]),
    byEpoch: step === null && epoch !== null,
    caption: file,
  }
}

class PictureSearch {
  private foldersLeft = MAX_FOLDERS

  /** `others` names the files of a folder that count besides its pictures. */
  constructor(
    private readonly host: Host,
    private readonly others: (listing: Listing) => string[] = () => [],
  ) {}

  /** The pictures' names, relative to the root. Only folders that `mayOpen` are opened. */
  async under(
    root: string,
    mayOpen: (names: string[]) => boolean,
    names: string[] = [],
  ): Promise<string[]> {
    if (this.foldersLeft-- <= 0) return []
    const folder = this.host.paths.join(root, ...names)
    const listing = await listingOf(this.host, folder).catch(unlessUnreachable(new Listing([])))
    const { pictures, subfolders } = listing
    const inner = await Promise.all(
      subfolders
        .map((name) => [...names, name])
        .filter(
          (path) => path.length <= MAX_DEPTH && !path.at(-1)!.startsWith('.') && mayOpen(path),
        )
        .map((path) => this.under(root, mayOpen, path)),
    )
    const own = [
      ...pictures.filter((name) => !THUMBNAIL.test(name)),
      ...this.others(listing),
    ].sort()
    return [...own.map((name) => [...names, name].join('/')), ...inner.flat()]
  }
}

const TEXT = /\.txt$/i

const textsOf = (listing: Listing) =>
  listing.files('log').flatMap(({ name }) => (TEXT.test(name) ? name : []))

/**
 * All pictures of the first of a store's folders that has any. One without a step goes by its path.
 * With `tables`, which an ended run has, those and the text files come too.
 */
export async function picturesOfStore(
  host: Host,
  folders: string[],
  tables: string[] | undefined,
): Promise<PictureFile[]> {
  const kindOf = (name: string): MediaKind =>
    tables?.includes(name) ? 'table' : TEXT.test(name) ? 'text' : 'image'
  for (const folder of folders) {
    const names = await new PictureSearch(host, tables && textsOf).under(folder, () => true)
    for (const name of tables ?? [])
      if (!name.split(/[\\/]/).includes('..') && (await host.stat(host.paths.join(folder, name))))
        names.push(name)
    const places = names.map(placeOf)
    const families = groupBy(places, (place) => place?.key)
    const pictures = names.map((name, at) => {
      const place = places[at]
      const hasStep = place && (place.caption === null || families.get(place.key)!.length > 1)
      return {
        path: host.paths.join(folder, name),
        kind: kindOf(name),
        ...(hasStep ? place : { key: name, step: 0, byEpoch: false, caption: null }),
      }
    })
    if (pictures.length > 0) return pictures
  }
  return []
}

/**
 * Those with a step in their names, in a run's folder and in its subfolders for samples. A bare
 * number counts only in such a subfolder, and only if it differs from picture to picture.
 */
export async function picturesOfFolder(host: Host, folder: string): Promise<PictureFile[]> {
  const own = host.paths.basename(folder)
  const isForSamples = (names: string[]) => holdsPictures(own) || holdsPictures(names[0]!)
  const mayOpen = (names: string[]) =>
    holdsPictures(names[0]!) ||
    (MAY_HOLD_STEPS.test(names[0]!) && (names.length === 1 || COUNTER.test(names[1]!))) ||
    (holdsPictures(own) && COUNTER.test(names[0]!))
  const found = (await new PictureSearch(host).under(folder, mayOpen)).flatMap((name) => {
    const place = placeOf(name.replace(/^(plots\/images|samples?)\//, ''))
    const isStated = COUNTER.test(name) || SHORT_COUNTERS.test(name)
    return place && (isStated || isForSamples(name.split('/')))
      ? { path: host.paths.join(folder, name), ...place, isStated }
      : []
  })
  return [...groupBy(found, ({ key }) => key).values()]
    .filter((family) => family[0]!.isStated || family.some(({ step }) => step !== family[0]!.step))
    .flatMap((family) => family.map(({ isStated: _isStated, ...picture }) => picture))
}
