// A thousand tasks of an array search the same folder. They share what the host said a moment ago.
import type { Host } from '../../hosts/host'

export const RECENT_MS = 10_000

const views = new WeakMap<Host, { view: Host; expiresAt: number }>()

function remembering<Answer>(ask: (path: string) => Promise<Answer>) {
  const answers = new Map<string, Promise<Answer>>()
  return (path: string) => {
    if (!answers.has(path)) answers.set(path, ask(path))
    return answers.get(path)!
  }
}

export function recentViewOf(host: Host): Host {
  const known = views.get(host)
  if (known && known.expiresAt > performance.now()) return known.view
  const view: Host = Object.assign(Object.create(host) as Host, {
    resolve: remembering((path) => host.resolve(path)),
    stat: remembering((path) => host.stat(path)),
    list: remembering((path) => host.list(path)),
    read: host.read.bind(host),
  })
  views.set(host, { view, expiresAt: performance.now() + RECENT_MS })
  return view
}
