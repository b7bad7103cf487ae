import { posix } from 'node:path'
import type { Files } from '../../hosts/host'
import type { Observation } from '../../model/run'
import type { Stream } from '../../model/stream'
import type { Source, SourceSnapshot } from '../source'

/**
 * A run that exists only in the catalog. Its paths were those of another run or another machine, so
 * nothing is looked up by them; a follower only reads its kept text again.
 */
export class StoredSource implements Source {
  readonly files: Files = {
    paths: posix,
    stat: async () => null,
    read: async () => Buffer.alloc(0),
    list: async () => [],
  }

  async look(_known: Stream[], previous: Observation): Promise<SourceSnapshot> {
    return { observation: previous, streams: [] }
  }

  async stop(): Promise<void> {}
}
