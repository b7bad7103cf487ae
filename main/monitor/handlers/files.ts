// The requests about which files make up a run.
import type { Handlers } from '@shared/contract'
import { codeOf, UsageError } from '@shared/errors'
import type { Host } from '../../hosts/host'
import { filesOf } from '../../insight/run-files'
import { withEarlier } from '../../insight/stored-run'
import type { Choices, RunRecord } from '../../model/run'
import type { StreamSpec } from '../../model/stream'
import { sourceType } from '../../sources/registry'
import type { MonitorParts } from '../parts'
import { takeFromPlainRuns } from '../runs/merging'
import { changeChoices } from '../runs/status'
import { contentsOf, viewOf } from '../runs/stored-run'

async function streamsAt(host: Host, path: string): Promise<StreamSpec[]> {
  const [{ findRuns }, { FolderReader }] = await Promise.all([
    import('../../sources/files/find-runs'),
    import('../../sources/files/folder-reader'),
  ])
  if (!(await host.stat(path))?.isFolder) {
    const stream = await new FolderReader(host).streamNamed(host.paths.basename(path), path, null)
    if (!stream)
      throw new UsageError(
        `${path} is a binary file, not a log, a table or a TensorBoard event file.`,
      )
    return [stream]
  }
  const runs = await findRuns(host, path)
  if (runs.length > 1)
    throw new UsageError(
      `${path} holds ${runs.length} runs. Choose the folder or the file of this one.`,
    )
  return runs[0]?.streams ?? []
}

export function fileHandlers({ catalog, hosts, followers, importer, ingest }: MonitorParts) {
  const { database, runs, streams, leases, documents } = catalog

  async function changeFiles(
    id: string,
    change: (record: RunRecord) => Partial<Choices>,
  ): Promise<null> {
    followers.drop(id)
    database.write(() => {
      leases.revoke(id)
      const choices = change(runs.get(id)!)
      changeChoices(catalog, runs.get(id)!, choices)
      runs.setNeedsFollower(runs.shownAs(id), true)
    })
    await ingest.catchUp([...new Set([id, runs.shownAs(id)])])
    ingest.refollow(id)
    return null
  }

  return {
    async 'runs.watch'({ run, path: wanted }) {
      const { summary, locator, observation } = runs.resolve(run)
      if (sourceType(locator.kind).files !== 'host')
        throw new UsageError(`The files of ${summary.name} are on no host that Stepwatch reads.`)
      const host = await hosts.connected(locator.host)
      const cwd = observation.launch?.cwd
      const path = await host
        .resolve(cwd && !wanted.startsWith('~') ? host.paths.resolve(cwd, wanted) : wanted)
        .catch((error: unknown) => {
          throw codeOf(error)
            ? new UsageError(
                `${wanted} ${codeOf(error) === 'EACCES' ? 'may not be read' : 'does not exist'}.`,
              )
            : error
        })
      const found = (await streamsAt(host, path)).map((one): StreamSpec => ({
        ...one,
        evidence: 'user',
      }))
      if (found.length === 0 && !summary.canStop)
        throw new UsageError(`No logs or metrics were found under ${wanted}.`)
      return changeFiles(summary.id, ({ choices: { watched = [], unwatched = [] } }) => {
        takeFromPlainRuns(catalog, summary.id, found)
        for (const spec of found) streams.add(summary.id, spec)
        return {
          watched: [...new Set([...watched, path])],
          unwatched: unwatched.filter((other) => !found.some((one) => one.path === other)),
        }
      })
    },

    'runs.unwatch'({ run, path }) {
      const record = runs.resolve(run)
      const file = filesOf(viewOf(catalog, record)).find((one) => one.path === path)
      if (!file) throw new UsageError(`${path} is not among the files of ${record.summary.name}.`)
      if (!file.canRemove) throw new UsageError(`${record.summary.name} cannot do without ${path}.`)
      const holder = withEarlier(contentsOf(catalog, record)).findLast((one) =>
        one.streams.some((stream) => stream.path === path),
      )!
      return changeFiles(
        holder.record.summary.id,
        ({ choices: { watched = [], unwatched = [] } }) => {
          streams.remove(holder.streams.find((stream) => stream.path === path)!.id)
          return {
            watched: watched.filter((other) => other !== path),
            unwatched: [...unwatched, path],
          }
        },
      )
    },

    async 'runs.regroup'({ run }) {
      const { summary, locator } = runs.resolve(run)
      const offer = documents.get(summary.id, 'regrouping')
      if (!offer)
        throw new UsageError(`No other run is known to be the same job as ${summary.name}.`)
      const regroups = (ids: string[]) => ids.includes(summary.id)
      await importer.rescan(await hosts.connected(locator.host), offer.folder, { regroups })
      const { id } = runs.resolve(summary.id).summary
      if (documents.get(id, 'regrouping')) {
        database.write(() => {
          documents.remove(id, 'regrouping')
          runs.touch(id)
        })
        throw new Error(
          `The files under ${offer.folder} no longer show that these runs are one job.`,
        )
      }
      await ingest.catchUp([id])
      return { run: id }
    },

    async 'runs.checkCheckpoints'({ run }) {
      const { CheckpointWatcher } = await import('../ingest/checkpoint-watcher')
      for (const { record, streams: own } of withEarlier(contentsOf(catalog, runs.resolve(run)))) {
        const { id, host } = record.summary
        if (followers.has(id) || !documents.get(id, 'checkpoints') || !hosts.isOnline(host))
          continue
        const save = await new CheckpointWatcher(catalog, hosts.get(host), id).look(own)
        if (save)
          database.write(() => {
            save()
            runs.touch(runs.shownAs(id))
          })
      }
      return null
    },
  } satisfies Partial<Handlers>
}
