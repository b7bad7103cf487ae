import { useState, type DragEvent, type ReactNode } from 'react'
import { desktop, request } from '../api/bridge'
import { toast, toastError } from '../ui/Toasts'
import { addSources } from './add-run-store'
import { AddProgress, useAddProgress } from './AddProgress'

const UPLOAD_BYTES = 3 * 1024 ** 2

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

/** A browser does not tell a file's path, so the file's contents are sent instead. */
async function upload(file: File, id: string): Promise<string> {
  const advice = ' To follow it as it grows, open it by its path under "Add run".'
  toast(`Copying ${file.name}.${/\.(zip|gz)$/i.test(file.name) ? '' : advice}`)
  for (let start = 0; ; start += UPLOAD_BYTES) {
    const base64 = await base64Of(file.slice(start, start + UPLOAD_BYTES))
    const { path } = await request('uploads.append', { upload: id, name: file.name, base64 })
    if (start + UPLOAD_BYTES >= file.size) return path
  }
}

export function DropZone({ children }: { children: ReactNode }) {
  const [isOver, setIsOver] = useState(false)
  const [adding, setAdding] = useState(0)
  const progress = useAddProgress(adding > 0)

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    setIsOver(true)
  }

  function onDrop(event: DragEvent) {
    setIsOver(false)
    if (event.dataTransfer.files.length === 0) return
    event.preventDefault()
    // Files land in one folder, so that a job's two logs make one run, unless their names clash.
    const files = [...event.dataTransfer.files]
    const sharedId = new Set(files.map(({ name }) => name)).size === files.length && newUploadId()
    const paths = files.map(
      async (file) => desktop?.pathOfDroppedFile(file) || upload(file, sharedId || newUploadId()),
    )
    setAdding((count) => count + 1)
    Promise.all(paths)
      .then(addSources)
      .catch(toastError)
      .finally(() => setAdding((count) => count - 1))
  }

  return (
    <div
      className="app"
      onDragOver={onDragOver}
      onDragLeave={(event) => event.relatedTarget || setIsOver(false)}
      onDrop={onDrop}
    >
      {children}
      {isOver && <div className="drop-hint">Drop a log to open it</div>}
      {progress && (
        <div className="card row drop-progress" role="status">
          <AddProgress progress={progress} />
        </div>
      )}
    </div>
  )
}
