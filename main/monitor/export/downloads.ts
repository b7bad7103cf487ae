// Hands an export to a page in slices, each so short that other requests hardly wait.
import { randomUUID } from 'node:crypto'
import type { Handlers } from '@shared/contract'
import type { Catalog } from '../../catalog/catalog'
import type { Export } from './open-export'

const SLICE_BYTES = 1024 ** 2
const SLICE_MS = 50
/** A download that is idle for this long is dropped, since a closed page does not cancel it. */
const ABANDONED_MS = 300_000

type Downloads = Pick<Handlers, 'exports.start' | 'exports.read' | 'exports.cancel'>

export function downloadHandlers(catalog: Catalog): Downloads {
  const open = new Map<string, { job: Export; expiry: NodeJS.Timeout }>()

  function close(download: string): null {
    clearTimeout(open.get(download)?.expiry)
    open.delete(download)
    return null
  }

  return {
    async 'exports.start'({ runs, format, ...options }) {
      const job = (await import('./open-export')).openExport(catalog, runs, format, options)
      const download = randomUUID()
      open.set(download, { job, expiry: setTimeout(close, ABANDONED_MS, download).unref() })
      return { download, fileName: job.fileName, runs: job.runs }
    },

    'exports.read'({ download }) {
      const { job, expiry } = open.get(download) ?? {}
      if (!job) throw new Error('That export is no longer open. Start it again.')
      expiry!.refresh()
      const deadline = performance.now() + SLICE_MS
      const pieces: Uint8Array[] = []
      let isLast = false
      try {
        for (let bytes = 0; !isLast && bytes < SLICE_BYTES && performance.now() < deadline;) {
          const { done = false, value } = job.pieces.next()
          isLast = done
          if (done) continue
          pieces.push(value)
          bytes += value.length
        }
      } catch (error) {
        close(download)
        throw error
      }
      if (isLast) close(download)
      return { base64: Buffer.concat(pieces).toString('base64'), share: job.share(), isLast }
    },

    'exports.cancel': ({ download }) => close(download),
  }
}
