// Times any two lines of a kept log, though the catalog keeps the times of points only.
import { plainText } from '@shared/ansi'
import type { Catalog } from '../../catalog/catalog'
import { takePrefix } from '../../formats/text/prefix'
import type { Stream } from '../../model/stream'

const PREFIX_BYTES = 200

/** As for points, a wrapper's marks beat the text's stamps, which beat arrival. NaN if nothing tells. */
export function secondsBetween(catalog: Catalog, log: Stream, from: number, to: number): number {
  const markAt = (offset: number) =>
    catalog.streams.marks(log.id, offset, offset + 1)[0]?.time ?? NaN
  const stampAt = (offset: number) => {
    const start = catalog.logs.bytes(log.id, offset, offset + PREFIX_BYTES).toString()
    return takePrefix(plainText(start), log.digest.dateOrder).time
  }
  const stamped = log.file.marksOffset === null ? stampAt(to) - stampAt(from) : NaN
  return (Number.isNaN(stamped) ? markAt(to) - markAt(from) : stamped) / 1000
}
