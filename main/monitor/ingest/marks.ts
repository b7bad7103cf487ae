// A wrapper's marks say when each piece of its log was printed.
import { readSmallFile, type Files } from '../../hosts/host'
import type { Mark, Stream } from '../../model/stream'

const MARKS_BYTES = 4 * 1024 ** 2

/** Those before the stream's byte `upTo`, and the place in their file from which to go on. */
export async function newMarks(
  host: Files,
  stream: Stream,
  path: string,
  upTo: number,
): Promise<[Mark[], number]> {
  const marks: Mark[] = []
  let position = stream.file.marksOffset ?? 0
  for (let hasMore = true; hasMore;) {
    const text = await readSmallFile(host, path, position, MARKS_BYTES)
    if (text === null && !(await host.stat(stream.path)))
      throw Object.assign(new Error('Its folder went away between two reads.'), {
        code: 'ENOENT',
      })
    const lines = (text ?? '').split('\n').slice(0, -1)
    hasMore = text?.length === MARKS_BYTES && lines.length > 0
    for (const line of lines) {
      const [offset = NaN, time = NaN] = line.split(' ').map(Number)
      if (offset >= upTo) return [marks, position]
      if (Number.isInteger(offset) && Number.isInteger(time)) marks.push({ offset, time })
      position += line.length + 1
    }
  }
  return [marks, position]
}
