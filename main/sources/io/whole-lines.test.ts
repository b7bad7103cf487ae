import { posix } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { formatById } from '../../formats/registry'
import { UNREAD_FILE } from '../../model/stream'
import { FileCopier } from './file-copier'

const TEXT = `${'step 1 🙂 loss 0.25\r\n\r 50%|██| 1/2\n'.repeat(20)}step 2 loss 0.1`
const FILES = {
  'UTF-8': Buffer.from(TEXT),
  'UTF-16': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
  gzip: gzipSync(TEXT),
}

test.each(Object.entries(FILES))('slices of %s end with a line, and add up', async (_, file) => {
  const info = { isFolder: false, size: file.length, modifiedAt: 1, createdAt: null, inode: '1' }
  const read = async (_path, offset, length) => file.subarray(offset, offset + length)
  for (let sliceBytes = 50; sliceBytes < 120; sliceBytes++) {
    const files = { paths: posix, sliceBytes, read }
    const copier = new FileCopier(files, '/a.log', formatById('text'))
    const texts = []
    let slice = await copier.next(UNREAD_FILE, info)
    for (; slice; slice = await copier.next(slice.cursor, info)) texts.push(slice.bytes.toString())

    expect(texts.join('')).toBe(TEXT)
    expect(texts.length).toBeGreaterThan(5)
    expect(texts.slice(0, -1).filter((text) => !/[\r\n]$/.test(text))).toEqual([])
  }
})
