import type { RunDetail } from '@shared/model'
import { Icon } from '../ui/Icon'
import { toast, toastError } from '../ui/Toasts'

/** Returns how to show paths: from the run's working folder, or else from the folder that they share. */
export function shortener(
  { launch, source }: RunDetail,
  paths: string[],
): (path: string) => string {
  let shared = launch?.cwd ? `${launch.cwd}/` : source.path.replace(/[^\\/]*$/, '')
  while (!launch?.cwd && shared !== '' && !paths.every((path) => path.startsWith(shared)))
    shared = shared.replace(/[^\\/]*[\\/]$/, '')
  return (path) => {
    if (launch && /[\\/]runs[\\/][\da-f]{10}[\\/]output\.log$/.test(path)) return 'Console output'
    return shared.length > 1 && path.startsWith(shared) ? path.slice(shared.length) : path
  }
}

export function CopyPath({ path, shown }: { path: string; shown: string }) {
  const copy = () =>
    navigator.clipboard.writeText(path).then(() => toast(`Copied ${path}`), toastError)
  return (
    <button className="copy-path" title={`Copy ${path}`} onClick={copy}>
      <span className="name">{shown}</span>
      <Icon name="copy" />
    </button>
  )
}
