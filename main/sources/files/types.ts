import type { DirectType } from '../source-type'

export const file: DirectType = {
  kind: 'file',
  location: 'file',
  files: 'host',
  mayResume: true,
  open: async (host, locator, staysOpen) =>
    new (await import('./file-source')).FileSource(host, locator, staysOpen),
}

export const folder: DirectType = { ...file, kind: 'folder', location: 'folder' }
