import { expect, test } from 'vitest'
import { autostartEntry } from './autostart-entry'

test('a path stays one word of text in the entry', () => {
  expect(autostartEntry(['/home/a b/100% $x"\\/app', '--in-tray'])).toContain(
    String.raw`Exec="/home/a b/100%% \\$x\\"\\\\/app" "--in-tray"`,
  )
})
