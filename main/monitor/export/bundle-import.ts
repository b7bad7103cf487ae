// Stores the runs of a bundle: all of them, or none.
import { dirname } from 'node:path'
import { formatBytes } from '@shared/display'
import { messageOf } from '@shared/errors'
import { LOCAL, type FactValues } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { isCatalogError } from '../../catalog/database'
import { checkHostName } from '../../hosts/hosts'
import {
  NOTHING_OBSERVED,
  UNREAD,
  type Choices,
  type Observation,
  type RunRecord,
} from '../../model/run'
import { STORED } from '../../model/source-traits'
import type { Stream } from '../../model/stream'
import { UnpackedFiles, type UnpackOptions, type ZipFile } from '../../sources/files/zip'
import { updateStatus } from '../runs/status'
import { MAX_BUNDLE_BYTES, newChecksum } from './bundle-layout'
import {
  labelsOf,
  mergeChoices,
  mergeLabels,
  withOrigin,
  withoutOrigin,
  type BundleOrigin,
  type PortableChoices,
} from './bundle-origin'
import { Bundle } from './bundle-reader'
import type { BundledRun } from './bundle-schema'
import { BundleStage } from './bundle-stage'

/** The part of the wait that goes into inflating; the rest goes into storing. */
const INFLATING_SHARE = 0.25
const WAS_LIVE = 'This run had not ended when it was bundled.'

const originOf = (record: RunRecord | undefined) => record && withoutOrigin(record.choices).origin

/** A bundled run has no live process or job on this machine. */
function observationOf({ observation, wasLive }: BundledRun): Observation {
  const { process, warnings, writer } = observation
  const job = observation.job as Observation['job']
  return {
    ...NOTHING_OBSERVED,
    ...observation,
    job: wasLive && job ? { ...job, runState: 'unknown' } : job,
    process: process?.kind === 'alive' || process?.kind === 'starting' ? null : process,
    writer: writer?.kind === 'gone' ? { kind: 'gone', lastWrite: 0 } : undefined,
    claim: observation.claim as Observation['claim'],
    canStop: false,
    offline: false,
    warnings: wasLive ? [...warnings, WAS_LIVE] : warnings,
  }
}

function portable(choices: Choices, streams: Pick<Stream, 'id' | 'path'>[]): PortableChoices {
  const splitOff = (choices.splitOff ?? []).map(({ stream, attempt }) => ({
    path: streams.find(({ id }) => id === stream)?.path,
    attempt,
  }))
  return { ...choices, splitOff }
}

function local(choices: PortableChoices, streams: Stream[]): Choices {
  const splitOff = choices.splitOff.flatMap(({ path, attempt }) =>
    streams.filter((stream) => stream.path === path).map(({ id }) => ({ stream: id, attempt })),
  )
  return { ...choices, splitOff }
}

class BundleImport {
  constructor(
    private readonly catalog: Catalog,
    private readonly bundle: Bundle,
    private readonly stage: BundleStage,
  ) {}

  /** The bundled runs that would change the catalog as it is now, with those joined to them. */
  news(): BundledRun[] {
    const { manifest, runs } = this.bundle
    const withEarlier = (id: string): BundledRun[] => {
      const run = runs.get(id)!
      return [run, ...(run.choices.joined ?? []).flatMap(withEarlier)]
    }
    return manifest.runs.filter((id) => this.isNews(runs.get(id)!, id)).flatMap(withEarlier)
  }

  storeAll(facts: FactValues): string[] {
    const { runs } = this.catalog
    const { manifest } = this.bundle
    for (const id of manifest.runs) this.store(this.bundle.runs.get(id)!, id)
    const shown = [...new Set(manifest.runs.map((id) => runs.shownAs(id)))]
    for (const id of shown) {
      const { standing, choices } = runs.get(id)!
      if (standing === 'deleted') runs.setStanding(id, 'listed')
      if (Object.keys(facts).length > 0)
        runs.saveChoices(id, { ...choices, facts: { ...choices.facts, ...facts } })
    }
    return shown
  }

  private isNews({ seenAt }: BundledRun, id: string): boolean {
    const held = this.catalog.runs.get(id)
    const base = originOf(held)
    if (!base) return !held
    return (seenAt - base.seenAt || this.bundle.manifest.createdAt - base.createdAt) > 0
  }

  /** A run keeps its id from catalog to catalog, which is how it is known again. */
  private store(run: BundledRun, id: string): void {
    if (!this.isNews(run, id)) return
    const { runs, streams, leases, documents } = this.catalog
    const held = runs.get(id)
    const base = originOf(held)
    if (!held) this.add(run, id)

    const joined = (run.choices.joined ?? []).map((earlier) => {
      const earlierId = this.idOfEarlier(earlier, id)
      this.store(this.bundle.runs.get(earlier)!, earlierId)
      return earlierId
    })
    const sent = withoutOrigin(run.choices as Choices).choices
    const origin: BundleOrigin = {
      seenAt: run.seenAt,
      createdAt: this.bundle.manifest.createdAt,
      path: run.path,
      labels: run.labels,
      choices: portable({ ...sent, joined }, run.streams),
    }
    let { labels, choices } = origin
    if (held && base) {
      const mine = portable(withoutOrigin(held.choices).choices, streams.ofRun(id))
      labels = mergeLabels(base.labels, labelsOf(held.summary), labels)
      choices = mergeChoices(base.choices, mine, choices)
      for (const earlier of mine.joined ?? []) runs.setStanding(earlier, 'listed')
    }
    for (const earlier of choices.joined ?? []) runs.setStanding(earlier, 'joined')

    leases.revoke(id)
    this.stage.handOver(run, id)
    runs.saveLabels(id, labels)
    if (run.code) documents.save(id, 'code', run.code)
    if (run.checkpoints) documents.save(id, 'checkpoints', run.checkpoints)
    runs.saveChoices(id, withOrigin(local(choices, streams.ofRun(id)), origin))
    updateStatus(this.catalog, id, { observation: observationOf(run) })
  }

  private add({ labels, host, path, project }: BundledRun, id: string): void {
    this.catalog.runs.add({
      id,
      name: labels.name,
      locator: {
        kind: STORED,
        host: host === LOCAL ? host : checkHostName(host),
        path: `${path} (bundle ${id})`,
      },
      tags: [],
      facts: {},
      addedAt: Date.now(),
      status: UNREAD,
      project,
    })
  }

  /** A joined run goes when the later one is removed, so a run that is in other use here is copied. */
  private idOfEarlier(earlier: string, later: string): string {
    const { runs } = this.catalog
    const copy = newChecksum().update(`${later} ${earlier}`).digest('hex').slice(0, 10)
    const isFree = (id: string) => {
      const held = runs.get(id)
      if (!held) return true
      const isJoinedAlready = runs.get(later)!.choices.joined?.includes(id)
      const isAlone = held.standing !== 'joined' && runs.shownAs(later) !== id
      return originOf(held) !== undefined && (isJoinedAlready || isAlone)
    }
    const id = runs.get(copy) || !isFree(earlier) ? copy : earlier
    if (!isFree(id)) throw new Error(`its run ${earlier} is joined to another run here`)
    return id
  }
}

/** Returns the ids of the bundle's runs, whether they are new or not. */
export async function importBundle(
  catalog: Catalog,
  file: ZipFile,
  facts: FactValues,
  { signal, onUnpacking }: UnpackOptions,
): Promise<string[]> {
  const phase = (from: number, to: number): UnpackOptions => ({
    signal,
    onUnpacking: (share) => onUnpacking?.(from + share * (to - from)),
  })
  let files: UnpackedFiles | undefined
  let stage: BundleStage | undefined
  try {
    if (file.size > MAX_BUNDLE_BYTES)
      throw new Error(`it is larger than ${formatBytes(MAX_BUNDLE_BYTES)}`)
    files = await UnpackedFiles.create(dirname(catalog.database.path))
    const bundle = await Bundle.open(file, files, phase(0, INFLATING_SHARE))
    stage = new BundleStage(catalog, bundle)
    const importer = new BundleImport(catalog, bundle, stage)
    await stage.fill(importer.news(), phase(INFLATING_SHARE, 1))
    return catalog.database.write(() => importer.storeAll(facts))
  } catch (error) {
    signal?.throwIfAborted()
    if (isCatalogError(error)) throw error
    const reason = messageOf(error).replace(/\.$/, '')
    const name = file.host.paths.basename(file.path)
    throw new Error(`${name} cannot be opened as a bundle: ${reason}.`, { cause: error })
  } finally {
    stage?.clear()
    await files?.close()
  }
}
