import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { Workspace } from '../testing/workspace'
import {
  batchScript,
  describeCommand,
  installCommand,
  removeCommand,
  shellScript,
} from './path-command'

afterEach(() => vi.unstubAllEnvs())

test('the script passes on words and the exit status, and says when the app is gone', () => {
  const workspace = new Workspace()
  const isWindows = process.platform === 'win32'
  const program = workspace.write(
    "it's 100% $odd/cli.js",
    'console.log(JSON.stringify(process.argv.slice(2)), process.env.ELECTRON_RUN_AS_NODE); process.exit(3)',
  )
  const run = (...words) => {
    const path = isWindows
      ? workspace.write('stepwatch.cmd', batchScript(words, process.env.LOCALAPPDATA))
      : workspace.write('stepwatch', shellScript(words))
    chmodSync(path, 0o755)
    return spawnSync(`"${path}" "a b" -c`, { shell: true, encoding: 'utf8' })
  }
  expect(run(process.execPath, program)).toMatchObject({ status: 3, stdout: '["a b","-c"] 1\n' })
  expect(run(workspace.path('gone'), program)).toMatchObject({
    status: 127,
    stderr: expect.stringContaining('The app has moved'),
  })
})

test("a batch script does not spell out the user's name", () => {
  const folder = String.raw`C:\Users\Zoë\AppData\Local`
  expect(batchScript([`${folder}\\Programs\\Stepwatch.exe`, 'D:\\5%\\cli.js'], folder)).toContain(
    String.raw`"%LOCALAPPDATA%\Programs\Stepwatch.exe" "D:\5%%\cli.js" %*`,
  )
})

// Elsewhere its place is not under HOME.
describe.runIf(process.platform === 'linux')('the command', () => {
  function newUser() {
    const workspace = new Workspace()
    vi.stubEnv('HOME', workspace.folder)
    vi.stubEnv('PATH', workspace.path('other'))
    return { workspace, path: workspace.path('.local/bin/stepwatch') }
  }

  test('is installed, repaired and removed', async () => {
    const { workspace, path } = newUser()
    expect(await describeCommand()).toMatchObject({ path, state: 'absent' })
    await installCommand()
    expect(await describeCommand()).toMatchObject({ state: 'installed', found: null })

    workspace.write('.local/bin/stepwatch', shellScript(['/old/Stepwatch.AppImage']))
    expect(await describeCommand()).toMatchObject({ state: 'outdated' })
    await installCommand()
    vi.stubEnv('PATH', workspace.path('.local/bin/'))
    expect(await describeCommand()).toMatchObject({ state: 'installed', found: path })

    await removeCommand()
    expect(existsSync(path)).toBe(false)
  })

  test("never replaces npm's", async () => {
    const { workspace, path } = newUser()
    symlinkSync(workspace.write('.local/bin/cli.js', 'theirs'), path)
    await expect(installCommand()).rejects.toThrow('left alone')
    await expect(removeCommand()).rejects.toThrow('left alone')
    expect(readFileSync(path, 'utf8')).toBe('theirs')
  })
})
