// Builds the product, and runs the folder that the first argument names with Playwright. The other
// arguments go to Playwright too, so `-g TITLE` picks one case.
import { spawnSync } from 'node:child_process'
import { findChromium, findSshKit } from './programs.mjs'

const env = {
  ...process.env,
  // Reading certificates would add 40 ms to each start of Node, and flatter any ratio to a bare one.
  NODE_EXTRA_CA_CERTS: undefined,
  STEPWATCH_TEST_CHROMIUM: findChromium() ?? undefined,
  STEPWATCH_TEST_SSH_LIBRARIES: findSshKit(),
}
/** @param {string[]} words */
const node = (...words) => spawnSync(process.execPath, words, { stdio: 'inherit', env }).status ?? 1

process.exit(
  node('scripts/build.mjs') ||
    node('node_modules/@playwright/test/cli.js', 'test', '-c', ...process.argv.slice(2)),
)
