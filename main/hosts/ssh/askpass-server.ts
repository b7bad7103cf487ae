import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { basename, join } from 'node:path'
import { createInterface } from 'node:readline'
import { formatCommand } from '@shared/display'
import { AS_NODE, SCRIPTS } from '../local/installation'
import type { Login } from './transport'

const IS_WINDOWS = process.platform === 'win32'

function askingProgram(privateFolder: string): string {
  // Windows' OpenSSH takes a command line. A batch file would let cmd act on the server's question.
  if (IS_WINDOWS) return `"${process.execPath}" "${SCRIPTS.askpass}"`
  const program = join(privateFolder, 'askpass')
  const script = `#!/bin/sh\nexec ${formatCommand([process.execPath, SCRIPTS.askpass])} "$@"\n`
  writeFileSync(program, script, { mode: 0o700 })
  return program
}

/** Answers ssh's questions from the login. Returns the variables that make ssh ask here. */
export async function serveQuestions(
  privateFolder: string,
  login: Login,
  onUnanswered: (isHostKey: boolean) => void,
) {
  const path = IS_WINDOWS ? `\\\\.\\pipe\\${basename(privateFolder)}` : join(privateFolder, 'ask')
  const server = createServer(async (socket) => {
    // ssh may be gone by the time of the answer. The socket's errors come out of its line reader.
    const lines = createInterface({ input: socket }).on('error', () => {})
    const line = await new Promise<string>((resolve) => lines.once('line', resolve))
    const { text, hint } = JSON.parse(line) as { text: string; hint?: string }
    // A notice, such as "Confirm user presence" for a security key, wants no answer.
    if (hint === 'none') return login.say(text)
    const isHostKey = /continue connecting/.test(text)
    const answer = await login.ask({
      kind: isHostKey ? 'hostKey' : 'secret',
      text: text.replace(/Are you sure.*/s, '').trim(),
    })
    // Given nothing, ssh would try an empty password.
    if (answer === null) onUnanswered(isHostKey)
    socket.end(`${isHostKey ? (answer === null ? 'no' : 'yes') : answer}\n`)
  })
  await once(server.listen(path), 'listening')

  return {
    env: {
      ...AS_NODE,
      SSH_ASKPASS: askingProgram(privateFolder),
      SSH_ASKPASS_REQUIRE: 'force',
      // Before 8.4, ssh asks the program only if it has no terminal and DISPLAY is set, to anything.
      DISPLAY: process.env.DISPLAY || 'none',
      STEPWATCH_ASKPASS_SOCKET: path,
    },
    close: () => void server.close(),
  }
}
