import type { DirectType } from '../source-type'

export const launched: DirectType = {
  kind: 'launched',
  location: 'folder',
  files: 'host',
  isWrapped: true,
  sharesFiles: true,
  open: async (host, { path }) =>
    new (await import('./launched-source')).LaunchedSource(host, path),
}
