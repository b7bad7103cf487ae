// A browser does not tell a dropped file's path, so the file's contents are sent instead.
import { create } from 'zustand'
import { plural } from '@shared/display'
import { request } from '../api/bridge'
import { toast } from '../ui/Toasts'

const UPLOAD_BYTES = 3 * 1024 ** 2
const ADVICE = 'To follow a file as it grows, open it by its path under "Add run".'

/** The files of one drop. */
export interface Upload {
  id: string
  name: string
  share: number
  stop(): void
}

export interface Copies {
  paths: string[]
  discard(): Promise<unknown>
}

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }))

const changeUploads = (change: (uploads: Upload[]) => Upload[]) =>
  useUploads.setState(({ uploads }) => ({ uploads: change(uploads) }))

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.addEventListener('load', () => resolve(String(reader.result).split(',')[1] ?? ''))
    reader.addEventListener('error', () =>
      reject(new Error('A browser cannot read a dropped folder. Use "Add run" to open it.')),
    )
    reader.readAsDataURL(blob)
  })
}

const newUploadId = () => crypto.randomUUID().replaceAll('-', '')

async function send(
  file: File,
  upload: string,
  signal: AbortSignal,
  onSent: (bytes: number) => void,
): Promise<string> {
  for (let start = 0; ; start += UPLOAD_BYTES) {
    const slice = file.slice(start, start + UPLOAD_BYTES)
    const base64 = await base64Of(slice)
    const { path } = await request('uploads.append', { upload, name: file.name, base64 })
    signal.throwIfAborted()
    onSent(slice.size)
    if (start + UPLOAD_BYTES >= file.size) return path
  }
}

/**
 * A failure or a stop discards all the copies. Files go one at a time, so that no slice is still on
 * its way then.
 */
export async function uploadFiles(files: File[]): Promise<Copies> {
  const id = newUploadId()
  // Files land in one folder, so that a job's two logs make one run, unless their names clash.
  const sharesFolder = new Set(files.map(({ name }) => name)).size === files.length
  const folders = files.map(() => (sharesFolder ? id : newUploadId()))
  const discard = () =>
    Promise.allSettled(
      [...new Set(folders)].map((upload) => request('uploads.discard', { upload })),
    )
  const name = files.length === 1 ? files[0]!.name : plural(files.length, 'file')
  const stopping = new AbortController()
  const stop = () => stopping.abort(new Error('It was stopped, and nothing was added.'))
  const allBytes = Math.max(
    1,
    files.reduce((sum, { size }) => sum + size, 0),
  )
  const advance = (bytes: number) =>
    changeUploads((all) =>
      all.map((one) => (one.id === id ? { ...one, share: one.share + bytes / allBytes } : one)),
    )

  changeUploads((all) => [...all, { id, name, share: 0, stop }])
  try {
    const paths: string[] = []
    for (const [at, file] of files.entries())
      paths.push(await send(file, folders[at]!, stopping.signal, advance))
    const mayGrow = files.some((file) => !/\.(zip|gz)$/i.test(file.name))
    if (mayGrow) toast(`Copied ${name}. ${ADVICE}`)
    return { paths, discard }
  } catch (error) {
    await discard()
    throw error
  } finally {
    changeUploads((all) => all.filter((one) => one.id !== id))
  }
}
