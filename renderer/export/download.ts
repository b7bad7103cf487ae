import type { Payload } from '@shared/contract'
import { request } from '../api/bridge'
import { bytesOf } from '../ui/base64'
import { saveBlob } from '../ui/save-blob'

/** Saves nothing unless the export is whole. Returns whether it was. */
export async function downloadExport(
  wanted: Payload<'exports.start'>,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): Promise<boolean> {
  const { download, fileName } = await request('exports.start', wanted)
  // Blobs can leave the page's memory for the disk.
  const slices: Blob[] = []
  for (let isWhole = false; !isWhole && !signal.aborted;) {
    const { base64, share, isLast } = await request('exports.read', { download })
    slices.push(new Blob([bytesOf(base64)]))
    onProgress(share)
    isWhole = isLast
  }
  if (signal.aborted) {
    await request('exports.cancel', { download })
    return false
  }
  saveBlob(new Blob(slices, { type: 'application/octet-stream' }), fileName)
  return true
}
