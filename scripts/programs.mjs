// Finds the system programs that the tests and the benchmark need.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import which from 'which'

const BROWSER_NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome',
  'msedge',
]
const BROWSER_PATHS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
]

/** @param {string} name */
export const onPath = (name) => which.sync(name, { nothrow: true })

export const findChromium = () =>
  process.env.STEPWATCH_TEST_CHROMIUM ??
  BROWSER_NAMES.map(onPath).find(Boolean) ??
  BROWSER_PATHS.find(existsSync)

export const findPython = () =>
  [onPath('python3'), '/usr/bin/python3'].find(
    (path) => path && spawnSync(path, ['-c', 'import rich, tqdm']).status === 0,
  )

/** The folder of nss_wrapper and pam_wrapper, if everything that the SSH suite runs is there too. */
export function findSshKit() {
  const programs = ['/usr/sbin/sshd', 'ssh', 'tcsh', 'fish', 'tmux']
  if (process.platform !== 'linux' || !programs.every(onPath) || !findChromium()) return undefined
  process.env.STEPWATCH_TEST_CHROMIUM = findChromium() ?? undefined
  const folders = [
    '/usr/lib/x86_64-linux-gnu',
    '/usr/lib/aarch64-linux-gnu',
    '/usr/lib64',
    '/usr/lib',
  ]
  return folders.find((folder) =>
    ['libnss_wrapper.so', 'libpam_wrapper.so'].every((name) => existsSync(`${folder}/${name}`)),
  )
}

/** The suite reaches its cluster through the SSH suite's server. */
export function findSlurmKit() {
  const daemons = ['slurmctld', 'slurmd', 'slurmdbd', 'munged', 'mariadbd']
  const programs = [...daemons.map((name) => `/usr/sbin/${name}`), 'sbatch']
  return programs.every(onPath) ? findSshKit() : undefined
}

export const STRESS_KIT =
  'what the ssh suite needs, user namespaces (unshare -rm), and: apt-get install libfaketime'

/** The path of libfaketime, if everything else that the stress cases need is there too. */
export function findStressKit() {
  const libraries = findSshKit()
  const canMount =
    spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0
  if (!libraries || !canMount || !onPath('nsenter')) return undefined
  process.env.STEPWATCH_TEST_SSH_LIBRARIES = libraries
  return [`${libraries}/faketime/libfaketimeMT.so.1`].find(existsSync)
}

export function findElectron() {
  const hasDisplay =
    process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY
  const path =
    hasDisplay &&
    spawnSync(process.execPath, ['-p', "require('electron')"], { encoding: 'utf8' })
      .stdout.trim()
      .split('\n')
      .at(-1)
  return path && existsSync(path) ? path : undefined
}
