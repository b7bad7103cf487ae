import { expect, onTestFinished, test, vi } from 'vitest'
import { HostUnreachable } from '../host'
import { Answers } from './answers'
import { connect } from './connect'
import { Link } from './link'

// A real machine cannot be put to sleep, so the clock is a stand-in and the network is down.
vi.mock('./connect', () => ({ connect: vi.fn(() => Promise.reject(new HostUnreachable('down'))) }))

const hop = { label: 'box', option: () => undefined }

function savedLink() {
  vi.useFakeTimers()
  const memory = { refusal: null, timedOutAt: null, lastSeenAt: null }
  const owner = {
    settings: () => ({}),
    recall: () => memory,
    remember: (change) => Object.assign(memory, change),
    onChange() {},
  }
  const link = new Link('box', owner, new Answers(undefined, undefined))
  onTestFinished(() => {
    link.close()
    vi.useRealTimers()
  })
  return link
}

test('a lost host is tried ever more rarely, and at once after a sleep', async () => {
  const link = savedLink()
  const triesDuring = async (seconds) => {
    connect.mockClear()
    for (let passed = 0; passed < seconds * 4; passed++) {
      await vi.advanceTimersByTimeAsync(250)
      await vi.dynamicImportSettled()
    }
    return connect.mock.calls.length
  }

  await expect(link.connect()).rejects.toThrow('down')
  expect(await triesDuring(32)).toBe(7)
  expect(await triesDuring(10)).toBe(0)
  vi.setSystemTime(Date.now() + 3_600_000)
  expect(await triesDuring(2)).toBeGreaterThan(0)
})

test.each([
  { begins: false, seconds: 20, state: 'offline' },
  { begins: true, seconds: 120, state: 'needsLogin' },
])('a silent login ends $state after $seconds s', async ({ begins, seconds, state }) => {
  const link = savedLink()
  connect.mockImplementationOnce(async (_host, login) => {
    login.connecting(hop)
    if (begins) login.authenticating('publickey')
    await new Promise((_resolve, reject) => login.signal.addEventListener('abort', reject))
  })
  link.connect().catch(() => {})
  await vi.dynamicImportSettled()
  await vi.advanceTimersByTimeAsync(seconds * 1000 - 100)
  expect(link.state).toBe('connecting')
  await vi.advanceTimersByTimeAsync(200)
  expect(link.state).toBe(state)
})

test.each([
  { method: 'publickey', said: 'Connection closed by login-mfa.example.org', state: 'offline' },
  { method: 'publickey', said: 'Pushed a login request to your device...', state: 'needsLogin' },
  { method: 'keyboard-interactive', said: '', state: 'needsLogin' },
])(
  'a link that drops at once in $method, after "$said", is $state',
  async ({ method, said, state }) => {
    const link = savedLink()
    connect.mockImplementationOnce(async (_host, login) => {
      login.connecting(hop)
      login.authenticating(method)
      login.say(said)
      throw new HostUnreachable('dropped')
    })
    await expect(link.connect()).rejects.toThrow()
    expect(link.state).toBe(state)
  },
)
