// Builds the product and runs the full form of the stress cases. Arguments go to Playwright, so
// `-g clock` picks one and leaves out the fuzzing. STEPWATCH_STRESS_SEED repeats the choices of an earlier run.
import { spawnSync } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { findElectron, findStressKit, STRESS_KIT } from './programs.mjs'

const faketime = findStressKit()
if (!faketime) {
  console.error(`The stress cases need ${STRESS_KIT}.`)
  process.exit(1)
}
const seed = process.env.STEPWATCH_STRESS_SEED || String(randomInt(1e9))
const env = {
  ...process.env,
  STEPWATCH_STRESS_FORM: 'full',
  STEPWATCH_STRESS_SEED: seed,
  STEPWATCH_TEST_FAKETIME: faketime,
  STEPWATCH_TEST_ELECTRON: findElectron(),
}
/** @param {string[]} words */
const node = (...words) => spawnSync(process.execPath, words, { stdio: 'inherit', env }).status ?? 1

console.log(`STEPWATCH_STRESS_SEED=${seed}`)
if (!env.STEPWATCH_TEST_ELECTRON)
  console.log("Skipping the desktop app's case, which needs Electron's binary and a display.")
const choice = process.argv.slice(2)
process.exit(
  node('scripts/build.mjs') ||
    (choice.length === 0 && node('node_modules/vitest/vitest.mjs', 'run', 'main/formats/fuzz')) ||
    node('node_modules/@playwright/test/cli.js', 'test', '-c', 'stress', ...choice),
)
