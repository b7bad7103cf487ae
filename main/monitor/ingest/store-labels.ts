// Gives a run the name, project, tags and notes that its tracker's store has for it. Each is taken
// when the store changes it, so what the user has changed here stays.
import { isDeepStrictEqual } from 'node:util'
import type { Catalog } from '../../catalog/catalog'
import type { Lease } from '../../catalog/leases'
import type { StoreLabels } from '../../model/digest'
import type { Stream } from '../../model/stream'
import { isPlainRun } from '../runs/file-runs'

export function takeStoreLabels(catalog: Catalog, lease: Lease, streams: Stream[]): void {
  const { runs, documents, leases } = catalog
  const id = lease.runId
  const stated = streams.flatMap(({ digest }) => Object.entries(digest.labels ?? {}))
  const labels: StoreLabels = Object.fromEntries(stated.filter(([, value]) => value !== undefined))
  const before = stated.length > 0 ? (documents.get(id, 'storeLabels') ?? {}) : labels
  if (isDeepStrictEqual(labels, before)) return

  leases.commit(lease, () => {
    const { summary, choices } = runs.get(id)!
    const newTags = (labels.tags ?? []).filter((tag) => !before.tags?.includes(tag))
    // A launched job has the name and the project that it was started with.
    const isPlain = isPlainRun(runs, id)
    runs.saveLabels(id, {
      name: isPlain && choices.originalName === undefined ? labels.name : undefined,
      tags: [...new Set([...summary.tags, ...newTags])],
      notes: summary.notes === (before.notes ?? '') ? labels.notes : undefined,
    })
    if (isPlain && labels.project && !before.project) runs.noteProject(id, labels.project)
    documents.save(id, 'storeLabels', labels)
  })
}
