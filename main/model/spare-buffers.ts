// Memory for the slices of a backlog. A fresh block for each would set off a full garbage collection
// every few slices, which takes a seventh of an import's time.
const LEAST_BYTES = 1024 ** 2
/** One is being stored, one decoded and one read. */
const MOST_SPARE = 3

const lent = new WeakSet<ArrayBufferLike>()
const spare: ArrayBufferLike[] = []

/** Its contents are whatever was there before. */
export function borrowBuffer(length: number): Buffer {
  if (length < LEAST_BYTES) return Buffer.allocUnsafe(length)
  const at = spare.findIndex(({ byteLength }) => byteLength >= length)
  const block = at >= 0 ? spare.splice(at, 1)[0]! : Buffer.allocUnsafeSlow(length).buffer
  lent.add(block)
  return Buffer.from(block, 0, length)
}

/** Nothing may use any part of its block afterwards. One that is never returned is collected as usual. */
export function returnBuffer({ buffer }: Buffer): void {
  if (lent.delete(buffer) && spare.length < MOST_SPARE) spare.push(buffer)
}

export function dropSpareBuffers(): void {
  spare.length = 0
}
