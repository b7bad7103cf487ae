import { existsSync } from 'node:fs'
import { BIN, expect, stepLines, test } from '../support/stepwatch'
import { onTerminal } from '../support/terminal'

const NAME = 'gpt: $(touch ran) b'
const SHELLS = {
  bash: [['--norc', '--noprofile'], 'source <(stepwatch completion bash)'],
  zsh: [['-f'], 'autoload -U compinit; compinit -u -D; source <(stepwatch completion zsh)'],
  fish: [['--no-config', '--private'], 'stepwatch completion fish | source'],
}

for (const [shell, [options, loading]] of Object.entries(SHELLS)) {
  test(`${shell} completes commands, options, files and a name full of signs`, async ({
    stepwatch,
  }) => {
    test.skip(process.platform !== 'linux' && shell !== 'zsh', 'It needs these shells.')
    await stepwatch.json('add', stepwatch.write('trained.log', stepLines(1, 7)))
    await stepwatch.json('edit', 'last', '--name', NAME)
    stepwatch.write('bin/stepwatch', `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
      mode: 0o755,
    })
    Object.assign(stepwatch.env, {
      HOME: stepwatch.folder,
      PATH: `${stepwatch.path('bin')}:${process.env.PATH}`,
    })
    const { terminal, ended } = onTerminal(stepwatch, shell, options)
    terminal.write(`${loading}; echo >loaded\r`)
    await expect.poll(() => stepwatch.read('loaded')).toBe('\n')
    terminal.write(
      'stepwatch sho\tgp\t --fie\tname >shown; stepwatch inspect trai\t --json >inspected; exit\r',
    )
    await ended
    expect([stepwatch.read('shown'), JSON.parse(stepwatch.read('inspected'))[0].step]).toEqual([
      `${NAME}\n`,
      7,
    ])
    expect(existsSync(stepwatch.path('ran'))).toBe(false)
  })
}
