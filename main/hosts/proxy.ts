// HTTP requests that heed `https_proxy` and its relatives, which Node's own fetch does not.
import type { Dispatcher } from 'undici'

type Environment = Record<string, string | undefined>

const agents = new Map<string, Dispatcher>()

/** As in curl, the lower-case name wins. */
const variable = (env: Environment, name: string) =>
  (env[name] || env[name.toUpperCase()] || '').trim()

/** Its message never quotes the address, which may hold a password. */
export class ProxyError extends Error {}

/** Empty if none is set. `no_proxy` is left to the agent. */
function proxyFor(scheme: 'http' | 'https', env: Environment): string {
  const name = variable(env, `${scheme}_proxy`) ? `${scheme}_proxy` : 'all_proxy'
  const text = variable(env, name).replace(/^socks5h:/, 'socks5:')
  const address = text === '' || text.includes('://') ? text : `http://${text}`
  if (address !== '' && !(/^(https?|socks5):/i.test(address) && URL.canParse(address)))
    throw new ProxyError(`${name} must be an address such as http://proxy:3128`)
  return address
}

function refusalIn(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined
  return /^Proxy response \((\d+)\)/.exec(error.message)?.[1] ?? refusalIn(error.cause)
}

export async function fetchByProxy(
  url: string | URL,
  request: Pick<RequestInit, 'method' | 'redirect' | 'signal'> & {
    headers: Record<string, string>
    body?: string
  },
  env: Environment = process.env,
): Promise<Response> {
  const proxy = proxyFor(new URL(url).protocol === 'https:' ? 'https' : 'http', env)
  if (proxy === '') return fetch(url, request)

  const undici = await import('undici')
  const noProxy = variable(env, 'no_proxy')
  const key = `${proxy} ${noProxy}`
  // Proxies often allow a tunnel to port 443 only, so plain HTTP goes without one.
  const options = { httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false }
  if (!agents.has(key)) agents.set(key, new undici.EnvHttpProxyAgent(options))
  try {
    return (await undici.fetch(url, { ...request, dispatcher: agents.get(key) })) as Response
  } catch (error) {
    const status = refusalIn(error)
    throw status ? new ProxyError(`the proxy answered with status ${status}`) : error
  }
}
