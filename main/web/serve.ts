import { spawn } from 'node:child_process'
import { codeOf } from '@shared/errors'
import { print, warn } from '../cli/terminal'
import { homeAt } from '../hosts/local/home'
import { MonitorThread } from '../monitor/runtime/monitor-thread'
import { startServer } from './server'

/** Windows' `explorer` would split the address at the = of its token. */
const OPENERS: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
}

function openInBrowser(url: string): void {
  const [opener, ...words] = OPENERS[process.platform] ?? ['xdg-open']
  spawn(opener, [...words, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref()
}

/** Serves until a signal ends it. Runs that were started here go on. */
export async function serve(options: {
  port: number
  json?: boolean
  opensBrowser?: boolean
}): Promise<number> {
  const monitor = new MonitorThread(homeAt())
  monitor.subscribe((event) => event.type === 'warning' && warn(event.text))
  try {
    const server = await startServer(monitor, options.port).catch((error: unknown) => {
      throw codeOf(error) === 'EADDRINUSE'
        ? new Error(`Port ${options.port} is in use. Choose another, or leave out --port.`)
        : error
    })
    print(options.json ? JSON.stringify({ url: server.url }) : server.url)
    if (process.stderr.isTTY)
      warn('Open that address in a browser. Ctrl-C ends the server; runs go on.')
    if (options.opensBrowser) openInBrowser(server.url)
    await new Promise((resolve) =>
      ['SIGINT', 'SIGTERM'].forEach((signal) => process.once(signal, resolve)),
    )
    server.close()
    return 0
  } finally {
    await monitor.close()
  }
}
