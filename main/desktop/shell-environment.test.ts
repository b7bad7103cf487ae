import { afterEach, describe, expect, test, vi } from 'vitest'
import which from 'which'
import { Workspace } from '../testing/workspace'
import { shellEnvironment } from './shell-environment'

const POSIX =
  'echo hello; export PATH=/opt/conda/bin:$PATH SSH_AUTH_SOCK=/keys HF_HOME="/a b" LANG=C'
const SHELLS = [
  ['bash', '.bash_profile', POSIX],
  ['zsh', '.zshrc', POSIX],
  ['fish', '.config/fish/config.fish', POSIX.replace(':$PATH', ':/usr/bin:/bin')],
  [
    'tcsh',
    '.tcshrc',
    'setenv PATH /opt/conda/bin:$PATH; setenv SSH_AUTH_SOCK /keys; setenv HF_HOME "/a b"',
  ],
].filter(([name]) => which.sync(name, { nothrow: true }))

function startFromDock(shell, file, text) {
  const workspace = new Workspace()
  workspace.write(file, `${text}\n`)
  const variables = {
    SHELL: which.sync(shell),
    HOME: workspace.folder,
    PATH: '/usr/bin:/bin:/only/here',
    SSH_AUTH_SOCK: '/launchd',
    LANG: 'C.UTF-8',
  }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  for (const name of ['TERM', 'HF_HOME', 'XDG_CONFIG_HOME', 'ZDOTDIR']) vi.stubEnv(name, undefined)
}

afterEach(() => vi.unstubAllEnvs())

describe.skipIf(process.platform === 'win32')('an app that no terminal started', () => {
  test.each(SHELLS)('gets the PATH and the agent from %s', (shell, file, text) => {
    startFromDock(shell, file, text)
    const added = shellEnvironment()
    expect(added).toMatchObject({ SSH_AUTH_SOCK: '/keys', HF_HOME: '/a b' })
    expect(added.PATH).toMatch(/^\/opt\/conda\/bin:.*\/only\/here/)
    for (const name of ['LANG', 'ELECTRON_RUN_AS_NODE', 'STEPWATCH_PRINT'])
      expect(added).not.toHaveProperty(name)
  })

  test.each(['exit 1', 'exec sleep 60'])('starts all the same if the profile says %s', (text) => {
    startFromDock('bash', '.bash_profile', text)
    expect(shellEnvironment(300)).toEqual({})
  })

  test("keeps a terminal's environment as it is", () => {
    startFromDock('bash', '.bash_profile', POSIX)
    vi.stubEnv('TERM', 'xterm')
    expect(shellEnvironment()).toEqual({})
  })
})
