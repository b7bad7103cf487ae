// Writes a bundle's streams in short transactions, under a run that nobody sees. So the catalog stays
// free for others, and the runs can still appear all at once.
import { setImmediate as nextTurn } from 'node:timers/promises'
import { isLive, LOCAL } from '@shared/model'
import type { Catalog } from '../../catalog/catalog'
import { formatById } from '../../formats/registry'
import { newRunId } from '../../hosts/run-folder'
import { emptyDigest, type Digest } from '../../model/digest'
import { NO_POINTS, STRIDE } from '../../model/points'
import { UNREAD } from '../../model/run'
import { STORED } from '../../model/source-traits'
import { NO_READER, UNREAD_FILE } from '../../model/stream'
import type { UnpackOptions } from '../../sources/files/zip'
import { storeBundledMedium } from './bundle-media'
import { damaged, type Bundle } from './bundle-reader'
import type { BundledRun, BundledStream } from './bundle-schema'

const TRANSACTION_MS = 50

/** Fields that are newer than the bundle get their defaults. */
function digestOf({ digest }: BundledStream): Digest {
  const empty = emptyDigest()
  const { clock, progress, claim } = digest as unknown as Digest
  return {
    ...empty,
    ...(digest as unknown as Digest),
    clock: { ...empty.clock, ...clock },
    progress: { ...empty.progress, ...progress },
    claim: claim && isLive(claim.state) ? { ...claim, state: 'unknown' } : claim,
  }
}

/** A stream's size for the progress bar: its points plus the bytes of its log. */
const workOf = ({ series, keepsText, length }: BundledStream) =>
  series.reduce((work, { count }) => work + count, keepsText ? length : 0)

export class BundleStage {
  private readonly id = newRunId()
  private readonly streamIds = new Map<BundledStream, number>()

  constructor(
    private readonly catalog: Catalog,
    private readonly bundle: Bundle,
  ) {}

  async fill(runs: BundledRun[], { signal, onUnpacking }: UnpackOptions): Promise<void> {
    const total = runs.flatMap((run) => run.streams).reduce((sum, one) => sum + workOf(one), 1)
    const steps = this.steps(runs)
    let done = 0
    const takeSomeSteps = () => {
      const deadline = performance.now() + TRANSACTION_MS
      for (let step = steps.next(); !step.done; step = steps.next()) {
        done += step.value
        if (performance.now() > deadline) return 'more'
      }
      return 'done'
    }
    while (this.catalog.database.write(takeSomeSteps) === 'more') {
      await nextTurn()
      onUnpacking?.(done / total)
      signal?.throwIfAborted()
    }
  }

  /** Gives a run of the catalog the streams of the bundled one, in place of its own. */
  handOver(run: BundledRun, runId: string): void {
    const { streams } = this.catalog
    streams.removeAll(runId)
    for (const stream of run.streams) {
      const id = this.streamIds.get(stream)
      if (id === undefined) throw new Error('its runs were changed here meanwhile. Add it again')
      streams.reassign(id, runId, stream.path)
    }
  }

  clear(): void {
    try {
      this.catalog.runs.discard(this.id)
    } catch {
      // The staging run counts as deleted, so the Trash removes it in time, as it does after a
      // crash.
    }
  }

  /** Yields the work of each step. */
  private *steps(bundled: BundledRun[]): Generator<number> {
    const { id } = this
    const { runs } = this.catalog
    const locator = { kind: STORED, host: LOCAL, path: `(unpacking ${id})` } as const
    runs.add({ id, name: id, locator, tags: [], facts: {}, addedAt: Date.now(), status: UNREAD })
    runs.setStanding(id, 'deleted')
    for (const run of bundled)
      for (const stream of run.streams) yield* this.stepsOfStream(run, stream)
  }

  private *stepsOfStream(run: BundledRun, stream: BundledStream): Generator<number> {
    const { streams, series, logs } = this.catalog
    if (formatById(stream.format).keepsText !== stream.keepsText)
      throw damaged(`${stream.path} is not what its format says`)
    const id = streams.add(this.id, { ...stream, path: `${run.id} ${stream.id}` })
    this.streamIds.set(stream, id)
    const file = { ...UNREAD_FILE, ...stream.file, grows: false }
    const digest = digestOf(stream)
    streams.save({ ...stream, id, file, digest, readTo: stream.length }, NO_READER)

    for (const update of this.bundle.points(run, stream)) {
      series.commit(id, [{ ...update, provisional: NO_POINTS }])
      yield update.points.length / STRIDE
    }
    for (const { index, medium, bytes } of this.bundle.media(run, stream)) {
      storeBundledMedium(this.catalog, id, index, medium, bytes)
      yield 0
    }
    if (!stream.keepsText) return

    for (const slice of this.bundle.log(run, stream)) {
      logs.append(id, slice)
      yield slice.length
    }
    for (const marks of this.bundle.marks(run, stream)) {
      streams.addMarks(id, marks)
      yield 0
    }
    // It was bundled while its log was being read anew.
    if (stream.readTo < stream.length) streams.markOutdated(id)
  }
}
