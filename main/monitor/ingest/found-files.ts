// Searches now and then for the files that a job writes, and keeps its streams in step with the answer.
import type { Catalog } from '../../catalog/catalog'
import type { Host } from '../../hosts/host'
import type { Stream } from '../../model/stream'
import type { SniffCache } from '../../sources/files/folder-reader'
import { findOutputs, type Outputs } from '../../sources/outputs/find-outputs'
import type { JobEvidence } from '../../sources/outputs/job-evidence'
import { RECENT_MS, recentViewOf } from '../../sources/outputs/recent-view'
import { takeFromPlainRuns } from '../runs/merging'
import { isBetterProven, isProvenOthers, takeFromRivals } from './file-claims'
import type { Registrar } from './registrar'

/** A job opens its files early, so the pause grows with its age, and with what a search costs. */
const PAUSE = { shortestMs: 1500, longestMs: 60_000, ofAge: 1 / 20, ofCost: 10 }

const cluesOf = (logs: Stream[]) =>
  JSON.stringify(
    logs.map(({ digest }) => [
      digest.paths,
      digest.checkpoints?.at(-1)?.path,
      digest.loggerVersion,
    ]),
  )

export class FoundFiles {
  /** The latest answer. */
  outputs: Outputs | null = null
  private readonly sniffed: SniffCache = new Map()
  private search: Promise<Outputs> | null = null
  private answer: Outputs | null = null
  private last = { at: -Infinity, tookMs: 0, clues: '', wasFinal: false }

  constructor(
    private readonly catalog: Catalog,
    private readonly registrar: Registrar,
    private readonly host: Host,
    private readonly runId: string,
  ) {}

  /**
   * A new answer, if there is one. Only the first search and the last are waited for, so that a
   * live log is never held up.
   */
  async next(evidence: JobEvidence, logs: Stream[]): Promise<Outputs | null> {
    const hasEnded = evidence.endedAt !== null
    const isAwaited = this.outputs === null || (hasEnded && !this.last.wasFinal)
    if (isAwaited) await this.search?.catch(() => {})
    if (isAwaited || (!hasEnded && !this.search && this.isDue(evidence, logs))) {
      const search = this.start(evidence, logs)
      if (isAwaited) await search
      else search.catch(() => {})
      this.last.wasFinal = hasEnded
    }
    const { answer } = this
    this.answer = null
    this.outputs = answer ?? this.outputs
    return answer
  }

  /**
   * Returns whether the run's streams changed. It must run inside a transaction. Once a job `isSettled`,
   * the disk may show a later job's doings, so only the user adds to its files.
   */
  apply({ streams, disowned, jobs, isSweep, candidates }: Outputs, isSettled: boolean): boolean {
    const { catalog, runId } = this
    const { runs, documents } = catalog
    const record = runs.get(runId)!
    const { choices, standing } = record
    const isWanted = (path: string) => !choices.unwatched?.includes(path)
    const known = catalog.streams.ofRun(runId)
    const stated = streams.filter(({ evidence }) => !isSettled || evidence === 'user')
    const found = stated.filter((spec) => !isProvenOthers(catalog, record, spec))
    const isDisowned = ({ path, section }: Stream) =>
      !isSettled &&
      (disowned.includes(path) ||
        stated.some(
          (one) => one.path === path && (one.section !== section || !found.includes(one)),
        ))
    const isRevocable = ({ evidence, isKept }: Stream) => evidence && evidence !== 'user' && !isKept
    const lost = known.filter((stream) => isRevocable(stream) && isDisowned(stream))
    const fresh = found.filter(
      ({ path }) =>
        isWanted(path) && !known.some((one) => one.path === path && !lost.includes(one)),
    )

    for (const { id } of lost) catalog.streams.remove(id)
    takeFromPlainRuns(catalog, runId, fresh)
    for (const spec of fresh) {
      takeFromRivals(catalog, record, spec)
      catalog.streams.add(runId, spec)
    }
    for (const stream of known) {
      const spec = found.find(({ path }) => path === stream.path)
      if (!spec || !isBetterProven(spec, stream)) continue
      takeFromRivals(catalog, record, spec)
      catalog.streams.place(stream.id, { ...stream, evidence: spec.evidence })
    }
    if (isSettled) return fresh.length > 0
    this.registrar.registerJobs(runId, jobs)
    if (isSweep && standing === 'listed') runs.setStanding(runId, 'launcher')
    const offered = candidates.filter(isWanted)
    const wasOffered = documents.get(runId, 'candidates') !== undefined
    if ((offered.length > 0 || wasOffered) && documents.save(runId, 'candidates', offered))
      runs.touch(runId)
    return lost.length + fresh.length > 0
  }

  private isDue({ startedAt }: JobEvidence, logs: Stream[]): boolean {
    const { at, tookMs, clues } = this.last
    const byAge = clues === cluesOf(logs) ? (Date.now() - startedAt) * PAUSE.ofAge : 0
    const pauseMs = Math.max(
      PAUSE.shortestMs,
      Math.min(byAge, PAUSE.longestMs),
      tookMs * PAUSE.ofCost,
    )
    return performance.now() - at >= pauseMs
  }

  private start(evidence: JobEvidence, logs: Stream[]): Promise<Outputs> {
    const begunAt = performance.now()
    const { watched = [] } = this.catalog.runs.get(this.runId)!.choices
    // A scheduler's jobs come in thousands. One that has just ended needs a fresh look.
    const mayShare =
      evidence.isAloneOnNodes !== undefined &&
      Math.abs(Date.now() - (evidence.endedAt ?? 0)) > 2 * RECENT_MS
    const host = mayShare ? recentViewOf(this.host) : this.host
    this.search = findOutputs(
      host,
      this.sniffed,
      { ...evidence, watched: [...evidence.watched, ...watched] },
      logs,
    )
      .then((outputs) => (this.answer = outputs))
      .finally(() => {
        const at = performance.now()
        this.last = { ...this.last, at, tookMs: at - begunAt, clues: cluesOf(logs) }
        this.search = null
      })
    return this.search
  }
}
