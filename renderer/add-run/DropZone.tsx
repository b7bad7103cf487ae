import { useState, type DragEvent, type ReactNode } from 'react'
import { formatPercent } from '@shared/display'
import { desktop } from '../api/bridge'
import { toastError } from '../ui/Toasts'
import { addSources } from './add-run-store'
import { AddProgress, useAddProgress } from './AddProgress'
import { uploadFiles, useUploads, type Upload } from './uploading'

async function addDropped(files: File[]): Promise<void> {
  const known = files.flatMap((file) => desktop?.pathOfDroppedFile(file) || [])
  const pathless = files.filter((file) => !desktop?.pathOfDroppedFile(file))
  if (pathless.length === 0) return addSources(known)
  const { paths, discard } = await uploadFiles(pathless)
  try {
    await addSources([...known, ...paths])
  } catch (error) {
    // Of several copies, one may be a run's source by now.
    if (paths.length === 1) await discard()
    throw error
  }
}

function UploadProgress({ name, share, stop }: Upload) {
  return (
    <div className="card row">
      <span className="muted clip" title={name}>
        Copying {name}
      </span>
      <span className="muted grow share">{formatPercent(share)}</span>
      <button type="button" className="button" onClick={stop}>
        Stop
      </button>
    </div>
  )
}

export function DropZone({ children }: { children: ReactNode }) {
  const [isOver, setIsOver] = useState(false)
  const [adding, setAdding] = useState(0)
  const progress = useAddProgress(adding > 0)
  const { uploads } = useUploads()

  function onDragOver(event: DragEvent) {
    if (!event.dataTransfer.types.includes('Files')) return
    event.preventDefault()
    setIsOver(true)
  }

  function onDrop(event: DragEvent) {
    setIsOver(false)
    if (event.dataTransfer.files.length === 0) return
    event.preventDefault()
    setAdding((count) => count + 1)
    addDropped([...event.dataTransfer.files])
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
      {(progress || uploads.length > 0) && (
        <div className="drop-progress" role="status">
          {uploads.map((upload) => (
            <UploadProgress key={upload.id} {...upload} />
          ))}
          {progress && (
            <div className="card row">
              <AddProgress progress={progress} />
            </div>
          )}
        </div>
      )}
    </div>
  )
}
