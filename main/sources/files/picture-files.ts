// Finds the sample pictures that a job saves, by the names of their folders and the steps in their own.
import type { MediaKind } from '@shared/media'
import type { Host } from '../../hosts/host'
import { epochInName, stepInName } from '../../model/checkpoint-names'
import { groupBy } from '../../model/group-by'
import type { Listing } from './listing'
import {
  PICTURE_LIMITS,
  searchPictures,
  type PictureGap,
  type PictureRules,
} from './picture-search'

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

export interface FoundPictures {
  pictures: PictureFile[]
  gaps: PictureGap[]
}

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

const stepOf = (name: string) => placeOf(name)?.step
const statesStep = (name: string) => COUNTER.test(name) || SHORT_COUNTERS.test(name)
const picturesOf = ({ pictures }: Listing) => pictures.filter((name) => !THUMBNAIL.test(name))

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
): Promise<FoundPictures> {
  const kindOf = (name: string): MediaKind =>
    tables?.includes(name) ? 'table' : TEXT.test(name) ? 'text' : 'image'
  const rules: PictureRules = {
    mayOpen: () => true,
    filesOf: (listing) => [...picturesOf(listing), ...(tables ? textsOf(listing) : [])],
    isSample: (name) => OF_MLFLOW.test(name) || statesStep(name),
    stepOf,
  }
  for (const folder of folders) {
    const { names, gaps } = await searchPictures(host, folder, rules)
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
    if (pictures.length > 0) return { pictures, gaps }
  }
  return { pictures: [], gaps: [] }
}

/**
 * Those with a step in their names, in a run's folder and in its subfolders for samples. A bare
 * number counts only in such a subfolder, and only if it differs from picture to picture.
 */
export async function picturesOfFolder(
  host: Host,
  folder: string,
  limits = PICTURE_LIMITS,
): Promise<FoundPictures> {
  const own = host.paths.basename(folder)
  const isForSamples = (parts: string[]) => holdsPictures(own) || holdsPictures(parts[0]!)
  const mayOpen = (parts: string[]) =>
    holdsPictures(parts[0]!) ||
    (MAY_HOLD_STEPS.test(parts[0]!) && (parts.length === 1 || COUNTER.test(parts[1]!))) ||
    (holdsPictures(own) && COUNTER.test(parts[0]!))
  const isSample = (name: string) => statesStep(name) || isForSamples(name.split('/'))
  const rules = { mayOpen, filesOf: picturesOf, isSample, stepOf }
  const { names, gaps } = await searchPictures(host, folder, rules, limits)
  const found = names.filter(isSample).flatMap((name) => {
    const place = placeOf(name.replace(/^(plots\/images|samples?)\//, ''))
    return place
      ? { path: host.paths.join(folder, name), ...place, isStated: statesStep(name) }
      : []
  })
  const pictures = [...groupBy(found, ({ key }) => key).values()]
    .filter((family) => family[0]!.isStated || family.some(({ step }) => step !== family[0]!.step))
    .flatMap((family) => family.map(({ isStated: _isStated, ...picture }) => picture))
  return { pictures, gaps }
}
