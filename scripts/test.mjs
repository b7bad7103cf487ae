// Builds the product and runs every suite that this machine can, saying plainly which it cannot.
//
//   node scripts/test.mjs [SUITE...]
//
// With STEPWATCH_TEST_STRICT=1, a suite that cannot run is a failure.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import {
  findChromium,
  findElectron,
  findPython,
  findSlurmKit,
  findSshKit,
  findStressKit,
  onPath,
  STRESS_KIT,
} from './programs.mjs'

const REPORT = 'test-results/report.json'

// Where it is set, each of the thousands of Node processes takes 40 ms to read certificates that no test needs.
delete process.env.NODE_EXTRA_CA_CERTS

/**
 * `find` gives the program that a suite needs, which the suite then reads from `variable`.
 * @type {{ name: string, needs?: { find(): string | null | undefined, variable: string, what: string } }[]}
 */
const SUITES = [
  { name: 'unit' },
  { name: 'portable' },
  {
    name: 'cli',
    needs: {
      find: () => (process.platform === 'win32' ? null : onPath('sh')),
      variable: 'STEPWATCH_TEST_SH',
      what: 'a POSIX shell. On Windows, run the tests in WSL',
    },
  },
  {
    name: 'python',
    needs: {
      find: findPython,
      variable: 'STEPWATCH_TEST_PYTHON',
      what: 'Python 3 with rich and tqdm. On Debian: apt-get install python3-rich python3-tqdm',
    },
  },
  {
    name: 'browser',
    needs: {
      find: findChromium,
      variable: 'STEPWATCH_TEST_CHROMIUM',
      what: 'Chromium or Chrome. On Debian: apt-get install chromium. Or set STEPWATCH_TEST_CHROMIUM to its path',
    },
  },
  {
    name: 'ssh',
    needs: {
      find: findSshKit,
      variable: 'STEPWATCH_TEST_SSH_LIBRARIES',
      what: 'Linux and Chromium, with: apt-get install openssh-server libnss-wrapper libpam-wrapper tcsh fish tmux curl wget',
    },
  },
  {
    name: 'slurm',
    needs: {
      find: findSlurmKit,
      variable: 'STEPWATCH_TEST_SSH_LIBRARIES',
      what: 'what the ssh suite needs, and: apt-get install slurmctld slurmd slurmdbd slurm-client munge mariadb-server-core',
    },
  },
  {
    name: 'stress',
    needs: { find: findStressKit, variable: 'STEPWATCH_TEST_FAKETIME', what: STRESS_KIT },
  },
  {
    name: 'desktop',
    needs: {
      find: findElectron,
      variable: 'STEPWATCH_TEST_ELECTRON',
      what: "Electron's binary, which it downloads on first use, and a display. Without a screen: xvfb-run npm run test:desktop",
    },
  },
]

/** @param {string[]} words */
const node = (...words) => spawnSync(process.execPath, words, { stdio: 'inherit' }).status === 0

/** Runs a test runner that writes REPORT, and reads its counts. @param {string[]} words */
function count(...words) {
  rmSync(REPORT, { force: true })
  const hasPassed = node(...words)
  const report = existsSync(REPORT) ? JSON.parse(readFileSync(REPORT, 'utf8')) : {}
  const failed = report.numFailedTests ?? report.stats?.unexpected ?? 0
  return {
    passed: report.numPassedTests ?? report.stats?.expected ?? 0,
    failed: failed || Number(!hasPassed),
  }
}

const asked = process.argv.slice(2)
const unknown = asked.find((name) => !SUITES.some((suite) => suite.name === name))
if (unknown) {
  console.error(
    `There is no suite "${unknown}". There are: ${SUITES.map(({ name }) => name).join(', ')}.`,
  )
  process.exit(2)
}
if (!node('scripts/build.mjs')) process.exit(1)
mkdirSync('test-results', { recursive: true })

/** @type {string[]} */
const runnable = []
/** @type {{ name: string, what: string }[]} */
const skipped = []
for (const { name, needs } of SUITES.filter(
  (suite) => asked.length === 0 || asked.includes(suite.name),
)) {
  const program = needs?.find()
  if (needs && program) process.env[needs.variable] = program
  if (needs && !program) skipped.push({ name, what: needs.what })
  else runnable.push(name)
}

const projects = runnable.filter((name) => name !== 'unit').map((name) => `--project=${name}`)
const counts = [
  ...(runnable.includes('unit')
    ? [
        count(
          'node_modules/vitest/vitest.mjs',
          'run',
          '--reporter=dot',
          '--reporter=json',
          `--outputFile=${REPORT}`,
        ),
      ]
    : []),
  ...(projects.length > 0
    ? [count('node_modules/@playwright/test/cli.js', 'test', ...projects)]
    : []),
]

for (const { name, what } of skipped) console.log(`Skipped the ${name} suite, which needs ${what}.`)
// Not every machine can have Electron, so its suite must run only when it is asked for by name.
const mustRun = skipped.filter(
  ({ name }) => asked.includes(name) || (process.env.STEPWATCH_TEST_STRICT && name !== 'desktop'),
)
const passed = counts.reduce((sum, one) => sum + one.passed, 0)
const failed = counts.reduce((sum, one) => sum + one.failed, mustRun.length)
console.log(`${passed} passed, ${failed} failed`)
process.exit(failed === 0 ? 0 : 1)
