import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { apiOf } from '../support/api'
import { connectBox, makeKey, PASSWORD, test, TRANSPORTS } from '../support/ssh-server'
import { expect, stepLines } from '../support/stepwatch'
import { stepwatchOnTerminal } from '../support/terminal'

const ONLY_PASSWORDS = { server: 'PasswordAuthentication yes\nPubkeyAuthentication no' }

const filesHolding = (folder, secret) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(secret),
  )

for (const transport of TRANSPORTS) {
  test.describe(transport, () => {
    const ADD = ['hosts', 'add', 'box', '--transport', transport]

    async function answering(stepwatch, question, answer) {
      const { terminal, shows, ended, screen } = stepwatchOnTerminal(stepwatch, ADD)
      await shows(question)
      terminal.write(`${answer}\r`)
      return { status: await ended, screen: screen() }
    }

    test('a key logs in, and the host tells its load', async ({ stepwatch, box }) => {
      await connectBox(stepwatch, box, transport)
      const { load } = await stepwatch.json('hosts test', 'box')
      expect(Math.min(load.cores, load.memory.usedBytes, load.disk.totalBytes)).toBeGreaterThan(0)
    })

    test('a password is asked for, and neither shown nor stored', async ({ stepwatch, box }) => {
      await box.start(ONLY_PASSWORDS)
      expect(await stepwatch.run(ADD)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('asks for a password'),
      })
      expect(box.log).not.toContain('Failed password')
      const { status, screen } = await answering(stepwatch, 'password:', PASSWORD)
      expect([status, screen.includes('box is online'), screen.includes(PASSWORD)]).toEqual([
        0,
        true,
        false,
      ])
      expect(filesHolding(stepwatch.home, PASSWORD)).toEqual([])
    })

    test('a refused login is tried once, and by nobody again', async ({ stepwatch, box }) => {
      await box.start(ONLY_PASSWORDS)
      expect(await answering(stepwatch, 'password:', 'wrong')).toMatchObject({
        status: 1,
        screen: expect.stringContaining('refused the login'),
      })
      const ask = apiOf((await stepwatch.serve()).url)
      await expect.poll(async () => (await ask('hosts.list')).hosts[1].state).toBe('needsLogin')
      await expect(ask('folders.list', { host: 'box' })).rejects.toThrow('refused the login')
      expect([box.wire.connections, box.log.match(/Failed password/g).length]).toEqual([1, 1])
    })

    test("a key's passphrase is asked for, unless the agent holds the key", async ({
      stepwatch,
      box,
    }) => {
      await box.start()
      const agent = stepwatch.launch('ssh-agent', ['-D', '-a', box.file('agent')])
      await agent.prints('Agent pid')
      execFileSync('ssh-add', ['-q', box.file('key')], {
        env: { ...process.env, SSH_AUTH_SOCK: box.file('agent') },
      })
      execFileSync('ssh-keygen', ['-q', '-p', '-N', 'open sesame', '-f', box.file('key')])
      expect((await answering(stepwatch, 'passphrase', 'open sesame')).status).toBe(0)
      expect((await stepwatch.run(ADD, { env: { SSH_AUTH_SOCK: box.file('agent') } })).status).toBe(
        0,
      )
    })

    test('a key and then a keyboard-interactive answer log in', async ({ stepwatch, box }) => {
      await box.start({
        server:
          'UsePAM yes\nKbdInteractiveAuthentication yes\nAuthenticationMethods publickey,keyboard-interactive',
      })
      expect((await answering(stepwatch, 'Password:', PASSWORD)).status).toBe(0)
      expect(box.log).toContain('Accepted keyboard-interactive')
    })

    test('a jump host is logged in to first', async ({ stepwatch, box }) => {
      await connectBox(stepwatch, box, transport, { client: 'ProxyJump gateway' })
      expect(box.log.match(/Accepted publickey/g)).toHaveLength(2)
      box.write('a.log', stepLines(1, 3))
      expect(await stepwatch.json('add', 'box:a.log')).toMatchObject([{ host: 'box', step: 3 }])
    })

    test('an unknown host key is refused without a terminal, and shown on one', async ({
      stepwatch,
      box,
    }) => {
      await box.start({ knowsHostKey: false, client: 'HashKnownHosts yes' })
      const fingerprint = execFileSync('ssh-keygen', ['-l', '-f', box.file('host_key.pub')], {
        encoding: 'utf8',
      }).split(' ')[1]
      expect(await stepwatch.run(ADD)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('is not known'),
      })
      expect((await answering(stepwatch, '(yes/no)', 'no')).status).toBe(1)
      expect(box.log).not.toContain('Accepted')
      expect(await answering(stepwatch, '(yes/no)', 'yes')).toMatchObject({
        status: 0,
        screen: expect.stringContaining(fingerprint),
      })
      // OpenSSH must understand the line that was written, and so must we.
      expect(
        execFileSync(
          'ssh-keygen',
          ['-F', `[127.0.0.1]:${box.port}`, '-f', box.file('known_hosts')],
          { encoding: 'utf8' },
        ),
      ).toContain('|1|')
      expect((await stepwatch.run(ADD)).status).toBe(0)
    })

    test('accept-new takes an unknown key, and nothing takes a changed one', async ({
      stepwatch,
      box,
    }) => {
      await connectBox(stepwatch, box, transport, {
        knowsHostKey: false,
        client: 'StrictHostKeyChecking accept-new',
      })
      writeFileSync(
        box.file('known_hosts'),
        `[127.0.0.1]:${box.port} ${makeKey(box.file('other_key'))}`,
      )
      for (const policy of ['ask', 'no']) {
        box.configure(`StrictHostKeyChecking ${policy}`)
        expect(await stepwatch.run(ADD)).toMatchObject({
          status: 1,
          stderr: expect.stringContaining('has changed'),
        })
      }
      expect(box.log.match(/Accepted/g)).toHaveLength(1)
    })

    test('a server that is down says so', async ({ stepwatch, box }) => {
      await box.start()
      box.stop()
      expect(await stepwatch.run(ADD)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('refused the connection'),
      })
    })
  })
}

test.describe('the transport is chosen by what the host needs', () => {
  const via = async (stepwatch) => (await stepwatch.json('hosts test', 'box')).via

  test('a plain key, and a ProxyCommand', async ({ stepwatch, box }) => {
    await box.start()
    expect(await via(stepwatch)).toBe('builtin')
    box.configure(`ProxyCommand ssh -F ${box.file('config')} -W %h:%p gateway`)
    expect(await via(stepwatch)).toBe('system')
  })

  test('a certificate', async ({ stepwatch, box }) => {
    makeKey(box.file('authority'))
    await box.start({ server: `TrustedUserCAKeys ${box.file('authority.pub')}` })
    rmSync(box.file('authorized_keys'))
    execFileSync('ssh-keygen', [
      '-q',
      '-s',
      box.file('authority'),
      '-I',
      'test',
      '-n',
      'researcher',
      box.file('key.pub'),
    ])
    expect(await via(stepwatch)).toBe('system')
  })

  test("the user's own master connection", async ({ stepwatch, box }) => {
    await box.start({ client: `ControlPath ${box.file('master')}` })
    stepwatch.launch('ssh', ['-F', box.file('config'), '-M', '-N', 'box'])
    await expect.poll(() => existsSync(box.file('master'))).toBe(true)
    expect([await via(stepwatch), box.wire.connections, existsSync(box.file('master'))]).toEqual([
      'system',
      1,
      true,
    ])
  })

  // From OpenSSH 9.6, %C hashes the jump host too.
  test("the user's own master connection behind a jump host", async ({ stepwatch, box }) => {
    await box.start({ client: `ProxyJump gateway\nControlPath "${box.file('%% %C')}"` })
    stepwatch.launch('ssh', ['-F', box.file('config'), '-M', '-N', 'box'])
    const check = () => stepwatch.launch('ssh', ['-F', box.file('config'), '-O', 'check', 'box'])
    await expect.poll(async () => (await check().ended).status).toBe(0)
    expect([await via(stepwatch), box.log.match(/Accepted/g).length]).toEqual(['system', 2])
  })
})

test('IdentitiesOnly offers no other key of the agent, and asks for no passphrase that it spares', async ({
  stepwatch,
  box,
}) => {
  await box.start({ server: 'MaxAuthTries 2', client: 'IdentitiesOnly yes' })
  const env = { SSH_AUTH_SOCK: box.file('agent') }
  await stepwatch.launch('ssh-agent', ['-D', '-a', box.file('agent')]).prints('Agent pid')
  const others = ['a', 'b', 'c'].map((name) => box.file(name))
  for (const file of others) makeKey(file)
  await stepwatch.launch('ssh-add', [...others, box.file('key')], { env }).ended
  execFileSync('ssh-keygen', ['-q', '-p', '-N', 'open sesame', '-f', box.file('key')])
  rmSync(box.file('key.pub'))
  const { stdout, stderr } = await stepwatch.run(['hosts', 'test', 'box', '--json'], { env })
  expect(stderr).toBe('')
  expect(JSON.parse(stdout)).toMatchObject({ state: 'online', via: 'builtin' })
})

test('a client before 8.4, which lacks SSH_ASKPASS_REQUIRE, asks for the password', async ({
  stepwatch,
  box,
}) => {
  await box.start(ONLY_PASSWORDS)
  const script = `#!/bin/sh\nunset SSH_ASKPASS_REQUIRE; PATH=\${PATH#*:}; exec ssh "$@"\n`
  stepwatch.write('old/ssh', script, { mode: 0o755 })
  Object.assign(stepwatch.env, {
    PATH: `${stepwatch.path('old')}:${process.env.PATH}`,
    DISPLAY: undefined,
    WAYLAND_DISPLAY: undefined,
  })
  const { terminal, shows, ended } = stepwatchOnTerminal(stepwatch, [
    'hosts',
    'add',
    'box',
    '--transport',
    'system',
  ])
  await shows('password:')
  terminal.write(`${PASSWORD}\r`)
  expect(await ended).toBe(0)
})

test('aliases are offered from included files too, and a name that is an option is refused', async ({
  stepwatch,
  box,
}) => {
  stepwatch.write('ssh/config', `Include ${box.file('*.conf')}\nHost one two *.lab !three\n`)
  stepwatch.write('ssh/lab.conf', 'host=included\n')
  expect((await stepwatch.run(['hosts', 'ls'])).stdout).toContain(
    'Also in your SSH config: included, one, two\n',
  )
  expect(await stepwatch.run(['hosts', 'test', '--', '-oBatchMode=yes'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is not a host'),
  })
})
