// The requests that add runs: by a path, by a scheduler's name, or as bytes.
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  realpathSync,
  rmSync,
  statSync,
  truncateSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import type { Handlers, Payload, PushedEvent } from '@shared/contract'
import { isLive, LOCAL } from '@shared/model'
import { RUN_FILES } from '../../hosts/run-folder'
import { jobReference, kindsWith } from '../../sources/registry'
import type { MonitorParts } from '../parts'

const PROGRESS_INTERVAL_MS = 200
/** Input that ends this soon was an old log, piped in. */
const PIPED_IMPORT_MS = 60_000

/** `HOST:PATH` as scp has it. A local file whose name holds a colon is that file. */
function splitSource(source: string): [host: string, path: string] {
  const [, host, path] = /^([^\\/:]+):(.*)$/s.exec(source) ?? []
  const isDrive = process.platform === 'win32' && host?.length === 1
  if (!host || isDrive || existsSync(source)) return [LOCAL, source]
  return [host, path || '~']
}

/** Half a write may end in half a number, so a failed one is taken back. */
function appendWhole(path: string, bytes: Buffer): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0
  try {
    appendFileSync(path, bytes)
  } catch (error) {
    if (existsSync(path)) truncateSync(path, size)
    throw error
  }
}

export function addingHandlers(parts: MonitorParts) {
  const { home, catalog, hosts, followers, importer, jobs, ingest, emit } = parts
  let searches = new AbortController()

  /** A job that is running, or has not been read, must have its files before a folder's search takes them. */
  async function findFilesOfLaunched(host: string): Promise<void> {
    if (ingest.scope === 'all') return
    await importer.findLaunched()
    const launched = catalog.runs.needingFollowerOn(host, kindsWith('isWrapped'))
    await ingest.catchUp(launched.filter((id) => isLive(catalog.runs.get(id)!.summary.state)))
  }

  async function addPath({
    source,
    host,
    facts = {},
    regroups,
  }: Payload<'runs.add'>): Promise<string[]> {
    const [hostName, path] = host ? [host, source] : splitSource(source)
    let toldAt = performance.now()
    const tell = (event: PushedEvent) => {
      if (performance.now() - toldAt < PROGRESS_INTERVAL_MS) return
      toldAt = performance.now()
      emit(event)
    }
    const onHost = await hosts.connected(hostName)
    const isRunFolder = await onHost
      .stat(onHost.paths.join(path, RUN_FILES.manifest))
      .catch(() => null)
    if (!isRunFolder) await findFilesOfLaunched(hostName)
    return importer.add(onHost, path, facts, {
      regroups: () => !!regroups,
      onProgress: (folders, runs) => tell({ type: 'scanning', path, folders, runs }),
      onUnpacking: (share) => tell({ type: 'unpacking', path, share }),
      signal: searches.signal,
    })
  }

  return {
    async 'runs.add'(request) {
      const { source, facts = {} } = request
      const job = existsSync(source) ? null : jobReference(source)
      const ids = await (job ? jobs.add(job.scheduler, job.id, facts) : addPath(request))
      if (job?.id === null) importer.added.schedulers.add(job.scheduler)
      const { project } = request
      if (project)
        catalog.database.write(() => ids.forEach((id) => catalog.runs.saveLabels(id, { project })))
      for (const id of ids) importer.added.runs.add(id)
      ingest.adopt()
      return ids.map((id) => catalog.runs.get(id)!.summary)
    },

    'runs.stopSearching'() {
      searches.abort(new Error('It was stopped, and nothing was added.'))
      searches = new AbortController()
      return null
    },

    'uploads.append'({ upload, name, base64 }) {
      const folder = join(home.imports, upload)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      const path = join(realpathSync.native(folder), basename(name).replace(/^\.*$/, 'log'))
      appendWhole(path, Buffer.from(base64, 'base64'))
      return { path }
    },

    'uploads.discard'({ upload }) {
      rmSync(join(home.imports, upload), { recursive: true, force: true })
      return null
    },

    async 'runs.endInput'({ run }) {
      const { alerts, database, leases, runs, streams } = catalog
      const { id, addedAt } = runs.resolve(run).summary
      await followers.settle(id)
      followers.drop(id)
      database.write(() => {
        leases.revoke(id)
        if (Date.now() - addedAt < PIPED_IMPORT_MS) alerts.noteLook(id, false)
        for (const stream of streams.ofRun(id)) {
          const ended = { ...stream, file: { ...stream.file, grows: false } }
          streams.save(ended, streams.savedReader(stream.id))
        }
      })
      await followers.settle(id)
      return null
    },
  } satisfies Partial<Handlers>
}
