import type { Outcome, Payload, PushedEvent, Replies, RequestName } from './contract'

/** How a page reaches the monitor, through Electron's preload or over HTTP. */
export interface Bridge {
  request<Name extends RequestName>(
    name: Name,
    payload: Payload<Name>,
  ): Promise<Outcome<Replies[Name]>>
  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: PushedEvent) => void): () => void
}

/** What a transport has carried: JSON, or the bytes of a reply that went well. */
export const outcomeOf = <Reply>(body: string | Uint8Array): Outcome<Reply> =>
  typeof body === 'string' ? JSON.parse(body) : { ok: true, reply: body as Reply }

/** The `stepwatch` command that the desktop app puts on the PATH. */
export interface PathCommand {
  path: string
  folder: string
  /** `outdated` runs another copy of the app, and `foreign` is not the app's at all. */
  state: 'absent' | 'installed' | 'outdated' | 'foreign'
  /** What the PATH gives for its name. */
  found: string | null
}
export type PathCommandAction = 'describe' | 'install' | 'remove'

/** What only a desktop window can do. */
export interface DesktopBridge extends Bridge {
  pickPaths(kind: 'file' | 'folder'): Promise<string[]>
  pathOfDroppedFile(file: unknown): string
  pathCommand(action: PathCommandAction): Promise<{ command: PathCommand; error: string | null }>
}

export const BRIDGE_GLOBAL = 'stepwatch'

export const CHANNELS = {
  request: 'stepwatch:request',
  event: 'stepwatch:event',
  pickPaths: 'stepwatch:pick-paths',
  pathCommand: 'stepwatch:path-command',
} as const

/** Scripts, styles and fonts come from the app alone, and it talks to nothing but itself. */
export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data: blob:",
  'media-src blob:',
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')
