// What went wrong with a connection, and what to try, in the same words for both transports.
import { HostUnreachable } from '../host'
import { ConnectTimeout, LoginAbandoned, LoginRefused } from './transport'

export const loginRefused = (host: string): Error =>
  new LoginRefused(
    `${host} refused the login. Check the user name, the key or password, and any second factor; "ssh -v ${host}" shows what is tried.`,
  )

export const needsAnswer = (host: string): Error =>
  new LoginRefused(
    `${host} asks for a password, passphrase or code, and none was given. Connect from the app or from a terminal.`,
  )

export const notApproved = (host: string): Error =>
  new LoginAbandoned(
    `${host} began the login, but did not finish it. If it sends a request to your phone, log in again and approve that.`,
  )

export const loginCancelled = (host: string): Error =>
  new LoginAbandoned(`The login to ${host} was cancelled.`)

export const asksForApproval = (host: string): string =>
  `${host} waits for your approval at each login, so Stepwatch logs in only when you ask.`

export const unknownHostKey = (host: string, fingerprint?: string): Error =>
  new LoginRefused(
    `The host key of ${host}${fingerprint ? `, ${fingerprint},` : ''} is not known and was not accepted. ` +
      'Connect from the app or from a terminal to check it, or set "StrictHostKeyChecking accept-new" in your SSH config.',
  )

export const changedHostKey = (host: string, knownAs: string): Error =>
  new LoginRefused(
    `The host key of ${host} has changed or is revoked, so someone may be intercepting the connection. ` +
      `If you know why it changed, remove the old key with: ssh-keygen -R '${knownAs}'`,
  )

export const timedOut = (host: string): Error =>
  new ConnectTimeout(
    `${host} does not answer. Check that it is up, and whether it needs a VPN or a jump host.`,
  )

/** `detail` is a Node error's code and message, or what ssh printed. */
export function networkFailure(host: string, detail: string): Error {
  if (/ENOTFOUND|EAI_AGAIN|Could not resolve/.test(detail)) {
    return new HostUnreachable(
      `The name ${host} cannot be resolved. Check its spelling, your SSH config and the network.`,
    )
  }
  if (/ECONNREFUSED|Connection refused/.test(detail)) {
    return new HostUnreachable(
      `${host} refused the connection. Check that its SSH server is running, and the port.`,
    )
  }
  if (/ECONNRESET|EPIPE|Connection reset|Broken pipe/.test(detail)) {
    return new HostUnreachable(
      `${host} dropped the connection. Its SSH server may be busy or restarting; see whether "ssh ${host}" works.`,
    )
  }
  if (/ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|timed out|No route|unreachable/i.test(detail))
    return timedOut(host)
  const lastLine = detail.trim().split('\n').at(-1)?.trim() || 'it was closed'
  return new HostUnreachable(
    `The connection to ${host} failed: ${lastLine}. See whether "ssh ${host}" works.`,
  )
}
