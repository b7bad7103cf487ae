// The `stepwatch` command of an installed app: a small script on the PATH that runs the app as Node.
import { execFile } from 'node:child_process'
import { chmod, lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import type { PathCommand } from '@shared/bridge'
import { formatCommand } from '@shared/display'
import { codeOf } from '@shared/errors'
import callerScript from '../hosts/local/caller.sh?raw'
import { lastingCommand, SCRIPTS } from '../hosts/local/installation'

const MARK = 'Written by the Stepwatch app, whose Settings can remove it.'
const GONE = 'stepwatch: The app has moved. Open it, and repair this command in Settings.'

function commandPath(): string {
  // Windows has this folder on every user's PATH.
  if (process.platform === 'win32')
    return join(process.env.LOCALAPPDATA!, 'Microsoft', 'WindowsApps', 'stepwatch.cmd')
  if (process.platform === 'darwin') return '/usr/local/bin/stepwatch'
  return join(homedir(), '.local/bin/stepwatch')
}

export function shellScript(words: string[]): string {
  return [
    '#!/bin/sh',
    `# ${MARK}`,
    `[ -x ${formatCommand([words[0]!])} ] || { echo '${GONE}' >&2; exit 127; }`,
    callerScript,
    `ELECTRON_RUN_AS_NODE=1 exec ${formatCommand(words)} "$@"`,
    '',
  ].join('\n')
}

export function batchScript(words: string[], localAppData: string): string {
  // cmd reads its scripts in an old code page, so the user's name has to come from a variable.
  const quoted = words.map((word) =>
    word.startsWith(`${localAppData}\\`)
      ? `"%LOCALAPPDATA%${word.slice(localAppData.length).replaceAll('%', '%%')}"`
      : `"${word.replaceAll('%', '%%')}"`,
  )
  return [
    '@echo off',
    `rem ${MARK}`,
    'setlocal',
    `if not exist ${quoted[0]} (echo ${GONE} 1>&2 & exit /b 127)`,
    'set ELECTRON_RUN_AS_NODE=1',
    `${quoted.join(' ')} %*`,
    'exit /b %errorlevel%',
    '',
  ].join('\r\n')
}

function script(): string {
  const words = lastingCommand(SCRIPTS.cli)
  return process.platform === 'win32'
    ? batchScript(words, process.env.LOCALAPPDATA!)
    : shellScript(words)
}

async function stateOf(path: string): Promise<PathCommand['state']> {
  const info = await lstat(path).catch(() => null)
  if (!info) return 'absent'
  const text = info.isFile() ? await readFile(path, 'utf8').catch(() => '') : ''
  if (text === script()) return 'installed'
  return text.includes(MARK) ? 'outdated' : 'foreign'
}

export async function describeCommand(): Promise<PathCommand> {
  const path = commandPath()
  const found = await which('stepwatch', { nothrow: true })
  const comparable = (one: string) => resolve(one).toLowerCase()
  return {
    path,
    folder: dirname(path),
    state: await stateOf(path),
    found: found && comparable(found) === comparable(path) ? path : found,
  }
}

/** On macOS the folder may be root's. The system then asks for a password, and runs `shellLine`. */
async function orAsAdministrator(change: () => Promise<void>, shellLine: string): Promise<void> {
  try {
    await change()
  } catch (error) {
    if (process.platform !== 'darwin' || codeOf(error) !== 'EACCES') throw error
    const lines = [
      'on run argv',
      'do shell script (item 1 of argv) with administrator privileges',
      'end run',
    ]
    const words = [...lines.flatMap((line) => ['-e', line]), shellLine]
    await promisify(execFile)('/usr/bin/osascript', words).catch(() => {
      throw new Error(`Changing ${dirname(commandPath())} needs an administrator's password.`)
    })
  }
}

async function ownPath(): Promise<string> {
  const path = commandPath()
  if ((await stateOf(path)) === 'foreign')
    throw new Error(`${path} was not put there by this app, so it is left alone.`)
  return path
}

export async function installCommand(): Promise<void> {
  // macOS runs an app that was never moved from a hidden copy, which does not last.
  if (/\/AppTranslocation\/|^\/Volumes\/Stepwatch /.test(process.execPath))
    throw new Error('Move Stepwatch to the Applications folder first, and open it from there.')
  const path = await ownPath()
  const write = async () => {
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, script())
    await chmod(path, 0o755)
  }
  const shellLine = [
    formatCommand(['mkdir', '-p', dirname(path)]),
    `${formatCommand(['printf', '%s', script()])} >${formatCommand([path])}`,
    formatCommand(['chmod', '755', path]),
  ].join(' && ')
  await orAsAdministrator(write, shellLine)
}

export async function removeCommand(): Promise<void> {
  const path = await ownPath()
  await orAsAdministrator(() => rm(path, { force: true }), formatCommand(['rm', '-f', path]))
}
