// The ways of logging in that ssh2 tries, in OpenSSH's order. Each is tried once.
import type { AnyAuthMethod, AuthenticationType } from 'ssh2'
import { loginRefused, needsAnswer } from './failures'
import { agentLimitedTo, agentOf, readKey } from './keys'
import type { Hop } from './ssh-config'
import { LoginRefused, type Login } from './transport'

export class Authentication {
  /** Why the login has ended, if it has. */
  failure: Error
  private readonly untried: {
    method: AuthenticationType
    prepare(): Promise<AnyAuthMethod | null>
  }[] = []
  private hasAnswered = false

  constructor(
    private readonly hop: Hop,
    private readonly login: Login,
  ) {
    this.failure = loginRefused(hop.label)
    const username = hop.user
    const isAllowed = (option: string) => !/^(no|false)$/.test(hop.option(option) ?? '')
    const add = (
      method: AuthenticationType,
      option: string,
      prepare: () => Promise<AnyAuthMethod | null>,
    ) => {
      if (isAllowed(option)) this.untried.push({ method, prepare })
    }
    const addKeys = (files: string[]) =>
      files.forEach((file) => add('publickey', 'pubkeyauthentication', () => this.keyIn(file)))

    // An agent with many keys can use up the server's tries, so key files that need no asking go first.
    const locked = hop.identityFiles.filter((file) => readKey(file) === 'locked')
    const open = hop.identityFiles.filter((file) => typeof readKey(file) !== 'string')
    addKeys(open)
    add('publickey', 'pubkeyauthentication', async () => {
      const socket = agentOf(hop)
      if (!socket) return null
      const untried = hop.identityFiles.filter((file) => !open.includes(file))
      const isLimited = hop.option('identitiesonly') === 'yes'
      return {
        type: 'agent',
        username,
        agent: isLimited ? agentLimitedTo(untried, socket) : socket,
      }
    })
    addKeys(locked)
    add('keyboard-interactive', 'kbdinteractiveauthentication', async () => this.interactive())
    add('password', 'passwordauthentication', async () => {
      const password = await this.ask(`${username}@${hop.label}'s password:`, true)
      return password === null ? null : { type: 'password', username, password }
    })
  }

  /** Set by the connection, since an interactive login can only be given up by closing it. */
  onGiveUp = (): void => {}

  /** `offered` is null before the server has said what it takes. False ends the login. */
  async next(
    offered: AuthenticationType[] | null,
    wasPartial: boolean | null,
  ): Promise<AnyAuthMethod | false> {
    if (!offered) {
      this.login.authenticating()
      return { type: 'none', username: this.hop.user }
    }
    if (this.hasAnswered && !wasPartial) return false
    this.hasAnswered = false
    for (;;) {
      const index = this.untried.findIndex(({ method }) => offered.includes(method))
      if (index < 0) return false
      const { method, prepare } = this.untried.splice(index, 1)[0]!
      const prepared = await prepare()
      if (!prepared) continue
      this.hasAnswered = method === 'password'
      this.login.authenticating(method)
      return prepared
    }
  }

  private async ask(text: string, isSecret: boolean): Promise<string | null> {
    const answer = await this.login.ask({ kind: isSecret ? 'secret' : 'text', text })
    if (answer === null) this.failure = needsAnswer(this.hop.label)
    return answer
  }

  private async keyIn(file: string): Promise<AnyAuthMethod | null> {
    let key = readKey(file)
    const passphrase =
      key === 'locked' ? await this.ask(`Enter passphrase for key '${file}':`, true) : null
    if (passphrase !== null) key = readKey(file, passphrase)
    if (passphrase !== null && typeof key === 'string')
      this.failure = new LoginRefused(`That passphrase does not open ${file}.`)
    return typeof key === 'string' ? null : { type: 'publickey', username: this.hop.user, key }
  }

  private interactive(): AnyAuthMethod {
    return {
      type: 'keyboard-interactive',
      username: this.hop.user,
      prompt: async (name, instructions, _language, prompts, finish) => {
        this.login.say(name)
        this.login.say(instructions)
        const answers: string[] = []
        for (const { prompt, echo } of prompts) {
          const answer = await this.ask(
            `(${this.hop.user}@${this.hop.label}) ${prompt.trim()}`,
            !echo,
          )
          if (answer === null) return this.onGiveUp()
          this.hasAnswered = true
          answers.push(answer)
        }
        finish(answers)
      },
    }
  }
}
