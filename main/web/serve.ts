import { codeOf } from '@shared/errors'
import { print, warn } from '../cli/terminal'
import { MonitorThreads } from '../monitor/runtime/monitor-threads'
import { startServer } from './server'

/** Without a browser, the printed address is enough. */
async function openInBrowser(url: string): Promise<void> {
  const { default: open } = await import('open')
  const opener = await open(url)
  opener.on('error', () => {})
}

/** Serves until a signal ends it. Runs that were started here go on. */
export async function serve(options: {
  port: number
  json?: boolean
  opensBrowser?: boolean
}): Promise<number> {
  const monitor = new MonitorThreads()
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
    if (options.opensBrowser) openInBrowser(server.url).catch(() => {})
    await new Promise((resolve) =>
      ['SIGINT', 'SIGTERM'].forEach((signal) => process.once(signal, resolve)),
    )
    server.close()
    return 0
  } finally {
    await monitor.close()
  }
}
