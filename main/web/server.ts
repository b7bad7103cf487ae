// The contract over HTTP. Whoever can send it a request can start a command, so each one must come
// to a loopback address, from our own page, with the token.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { formatBytes } from '@shared/display'
import type { MonitorThreads } from '../monitor/runtime/monitor-threads'
import { rendererFile, SECURITY_HEADERS } from './renderer-files'

const ADDRESS = '127.0.0.1'
/** Any port is allowed, since an SSH tunnel may bring the server to another. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/
const MAX_BODY_BYTES = 16 * 1024 ** 2

export interface WebServer {
  url: string
  close(): void
}

function answer(
  response: ServerResponse,
  status: number,
  body: string | Uint8Array,
  type = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { ...SECURITY_HEADERS, 'content-type': type }).end(body)
}

function isSame(given: string | null | undefined, token: string): boolean {
  const bytes = Buffer.from(given ?? '')
  return bytes.length === token.length && timingSafeEqual(bytes, Buffer.from(token))
}

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const pieces: Buffer[] = []
  let length = 0
  for await (const piece of request) {
    length += piece.length
    if (length > MAX_BODY_BYTES)
      throw new Error(`The request is too large: over ${formatBytes(MAX_BODY_BYTES)}.`)
    pieces.push(piece)
  }
  return JSON.parse(Buffer.concat(pieces).toString())
}

/** One JSON event per line, for as long as the page listens. */
function streamEvents(monitor: MonitorThreads, response: ServerResponse): void {
  response
    .writeHead(200, { ...SECURITY_HEADERS, 'content-type': 'application/x-ndjson' })
    .flushHeaders()
  response.on(
    'close',
    monitor.subscribe((event) => response.write(`${JSON.stringify(event)}\n`)),
  )
}

/** The page has its theme before any script runs, and so never flashes in the other. */
async function withTheme(monitor: MonitorThreads, page: string): Promise<string> {
  const theme = (await monitor.ask('settings.get', {}))?.theme
  const isFixed = theme === 'light' || theme === 'dark'
  return isFixed ? page.replace('<html', `<html data-theme="${theme}"`) : page
}

async function handle(
  monitor: MonitorThreads,
  token: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { host = '', origin, authorization } = request.headers
  // A page elsewhere can point its own name at 127.0.0.1, or send a form here.
  if (!LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`)) {
    return answer(response, 403, 'Stepwatch answers only its own page, on this machine.')
  }
  const { pathname, searchParams } = new URL(request.url!, `http://${host}`)
  const given =
    pathname === '/' ? searchParams.get('token') : authorization?.replace(/^Bearer /, '')
  if (!pathname.startsWith('/assets/') && !isSame(given, token)) {
    return answer(response, 401, 'Open the address that "stepwatch serve" printed, with its token.')
  }

  if (request.method === 'POST' && pathname.startsWith('/api/')) {
    const body = await monitor.request(pathname.slice('/api/'.length), await bodyOf(request))
    return answer(
      response,
      200,
      body,
      typeof body === 'string' ? 'application/json' : 'application/octet-stream',
    )
  }
  if (request.method === 'GET' && pathname === '/events') return streamEvents(monitor, response)
  const file = request.method === 'GET' ? await rendererFile(pathname) : null
  if (!file) return answer(response, 404, 'There is no such page.')
  const body = pathname === '/' ? await withTheme(monitor, file.body.toString()) : file.body
  response.writeHead(200, file.headers).end(body)
}

export async function startServer(monitor: MonitorThreads, port: number): Promise<WebServer> {
  const token = randomBytes(24).toString('hex')
  const server = createServer((request, response) => {
    handle(monitor, token, request, response).catch(() =>
      answer(response, 400, 'The request could not be read.'),
    )
  })
  await once(server.listen(port, ADDRESS), 'listening')
  return {
    url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}/?token=${token}`,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
