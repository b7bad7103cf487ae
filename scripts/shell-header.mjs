import { readFileSync, writeFileSync } from 'node:fs'

/**
 * Makes the built command a shell script too, which runs caller.sh and then starts Node on the same
 * file. To Node, the script is a comment. Windows has no sh, and there the file stays as it is.
 * @param {string} path
 */
export function addShellHeader(path) {
  if (process.platform === 'win32') return
  const script = readFileSync(new URL('../main/hosts/local/caller.sh', import.meta.url), 'utf8')
  const header = `#!/bin/sh\n':' /*\n${script}exec node "$0" "$@"\n*/;\n`
  writeFileSync(path, header + readFileSync(path, 'utf8').replace(/^#!.*\n/, ''))
}
