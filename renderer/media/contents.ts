// The contents of media, fetched by hash and kept while there is room. A hash never changes its meaning.
import { useEffect, useState } from 'react'
import type { MediaContents } from '@shared/media'
import { request } from '../api/bridge'
import { bytesOf } from '../ui/base64'

export interface Contents {
  hash: string
  /** Of a picture or a sound. */
  url?: string
  /** Of the others. */
  text?: string
}

const CACHE = { mostBytes: 192 * 1024 ** 2, mostEntries: 5000 }
const HASHES_PER_REQUEST = 40

/** The least recently used first. */
const cache = new Map<string, { contents: Promise<Contents | null>; bytes: number }>()
let cachedBytes = 0

function decode({ hash, type, base64 }: MediaContents): Contents {
  const bytes = bytesOf(base64)
  return /^(image|audio)\//.test(type)
    ? { hash, url: URL.createObjectURL(new Blob([bytes], { type })) }
    : { hash, text: new TextDecoder().decode(bytes) }
}

function makeRoom(): void {
  for (const [hash, { contents, bytes }] of cache) {
    if (cachedBytes <= CACHE.mostBytes && cache.size <= CACHE.mostEntries) return
    cache.delete(hash)
    cachedBytes -= bytes
    void contents.then((old) => old?.url && URL.revokeObjectURL(old.url))
  }
}

/** One that cannot be had is left out, and asked for again next time. */
export async function loadContents(hashes: string[]): Promise<Contents[]> {
  const absent = [...new Set(hashes)].filter((hash) => !cache.has(hash))
  for (let at = 0; at < absent.length; at += HASHES_PER_REQUEST) {
    const batch = absent.slice(at, at + HASHES_PER_REQUEST)
    const reply = request('media.read', { hashes: batch }).catch(() => [])
    for (const hash of batch) {
      const contents = reply.then((all) => {
        const [found, entry] = [all.find((one) => one.hash === hash), cache.get(hash)]
        if (!found) cache.delete(hash)
        else if (entry) cachedBytes += entry.bytes = found.base64.length
        return found ? decode(found) : null
      })
      cache.set(hash, { contents, bytes: 0 })
    }
  }
  const wanted = hashes.map((hash) => {
    const entry = cache.get(hash)!
    cache.delete(hash)
    cache.set(hash, entry)
    return entry.contents
  })
  makeRoom()
  return (await Promise.all(wanted)).filter((one) => one !== null)
}

/**
 * The items with their contents. The last ones stay until these are there, so that a slider does not
 * flicker and a picture always has its own step and caption.
 */
export function useLoaded<Item extends { hash: string | null }>(
  items: Item[],
): (Item & Partial<Contents>)[] {
  const [loaded, setLoaded] = useState<(Item & Partial<Contents>)[]>([])
  const identity = JSON.stringify(items)
  useEffect(() => {
    let isCurrent = true
    const wanted: Item[] = JSON.parse(identity)
    void loadContents(wanted.flatMap(({ hash }) => hash ?? [])).then((all) => {
      const byHash = new Map(all.map((one) => [one.hash, one]))
      if (isCurrent) setLoaded(wanted.map((item) => ({ ...item, ...byHash.get(item.hash!) })))
    })
    return () => void (isCurrent = false)
  }, [identity])
  return loaded
}
