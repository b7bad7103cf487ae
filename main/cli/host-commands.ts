// `stepwatch hosts` and `stepwatch tunnel`.
import { describeLoad, formatAgo, HOST_STATE_WORDS } from '@shared/display'
import { UsageError } from '@shared/errors'
import { describeGpu, describeProcess } from '@shared/gpu-words'
import type { Gpu } from '@shared/gpus'
import type { HostInfo, SavedHost } from '@shared/hosts'
import { WITH_WARNINGS, withMonitor } from './client'
import { colors, harmless, print, printJson, table, warn } from './terminal'

interface JsonOption {
  json?: boolean
}

function gpuRow(gpu: Gpu): string[] {
  const { busy, memory, power, temperature, throttle, vacancy } = describeGpu(gpu)
  const users = gpu.processes.map(
    (process) => describeProcess(process) + (process.run ? ` of run ${process.run}` : ''),
  )
  const cells = [gpu.name, busy, memory, power, temperature, users.join(', ') || vacancy, throttle]
  return [`GPU ${gpu.index}`, ...cells.map((cell) => harmless(cell))]
}

function printGpus({ load }: HostInfo): void {
  if (load?.gpus?.length) print(table(load.gpus.map(gpuRow)))
  if (load?.gpuNote) print(harmless(load.gpuNote))
}

function report(host: HostInfo, { json }: JsonOption, outcome = ''): number {
  if (json) printJson(host)
  else if (host.state === 'online') {
    print(
      [`${host.name} is online`, ...Object.values(describeLoad(host.load)).filter(Boolean)].join(
        ' · ',
      ),
    )
    printGpus(host)
  }
  if (host.state !== 'online') warn(`${host.problem} ${outcome}`.trim())
  return host.state === 'online' ? 0 : 1
}

export function addHost(
  name: string,
  destination: string | undefined,
  options: JsonOption & { port?: number; identity?: string; transport: SavedHost['transport'] },
): Promise<number> {
  const { port, identity: identityFile, transport } = options
  return withMonitor(async (ask) => {
    const { hosts } = await ask('hosts.list', {})
    const host = await ask('hosts.add', { name, destination, port, identityFile, transport })
    const outcome = hosts.some((saved) => saved.name === host.name)
      ? 'The saved host was left as it was.'
      : 'The host was saved all the same.'
    return report(host, options, outcome)
  })
}

export const testHost = (host: string, options: JsonOption): Promise<number> =>
  withMonitor(async (ask) => report(await ask('hosts.connect', { host }), options))

export function listHosts({ json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const { hosts, aliases } = await ask('hosts.list', {})
    if (json) {
      printJson(hosts)
      return 0
    }
    const seen = (host: HostInfo) =>
      host.state === 'needsLogin'
        ? HOST_STATE_WORDS.needsLogin
        : formatAgo(host.lastSeenAt, Date.now())
    const rows = hosts.map((host) => [
      host.name,
      host.destination + (host.port ? `:${host.port}` : ''),
      host.transport,
      seen(host),
    ])
    print(table([['NAME', 'DESTINATION', 'TRANSPORT', 'LAST SEEN'].map(colors.dim), ...rows]))
    const unsaved = aliases.filter((alias) => !hosts.some(({ name }) => name === alias))
    if (unsaved.length > 0) print(`\nAlso in your SSH config: ${harmless(unsaved.join(', '))}`)
    return 0
  })
}

export function removeHost(host: string, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    await ask('hosts.remove', { host })
    if (json) printJson({ removed: [host] })
    else print(`Removed ${host}. Its runs stay in the catalog.`)
    return 0
  })
}

export function findOnHost(host: string, { json }: JsonOption): Promise<number> {
  return withMonitor(async (ask) => {
    const trainers = await ask('hosts.findTrainers', { host })
    const lines = trainers.flatMap(({ pid, command, files, pane }) => [
      `${pid}  ${harmless(command)}`,
      ...files.map((file) => `    ${host}:${harmless(file)}`),
      ...(pane ? [`    tmux pane ${harmless(pane.name)}, which the app can follow`] : []),
    ])
    if (json) printJson(trainers)
    else print(lines.join('\n') || `No training process of yours was found on ${host}.`)
    return 0
  })
}

export function tunnelCommand(
  host: string,
  target: string,
  { json, local }: JsonOption & { local?: number },
): Promise<number> {
  const [, node, port] = /^(?:(.+):)?(\d{1,5})$/.exec(target) ?? []
  if (!(Number(port) >= 1 && Number(port) <= 65_535))
    throw new UsageError(
      `"${target}" is not a port. Write 6006, or NODE:6006 for a node behind the host.`,
    )
  return withMonitor(async (ask) => {
    const tunnel = await ask('tunnels.open', {
      host,
      node,
      port: Number(port),
      localPort: local,
      isSaved: false,
    })
    const url = `http://127.0.0.1:${tunnel.localPort}/`
    print(json ? JSON.stringify({ ...tunnel, url }) : url)
    if (process.stderr.isTTY)
      warn(`That is port ${port} of ${node ?? host}. Ctrl-C closes the tunnel.`)
    await new Promise((resolve) =>
      ['SIGINT', 'SIGTERM'].forEach((signal) => process.once(signal, resolve)),
    )
    return 0
  }, WITH_WARNINGS)
}
