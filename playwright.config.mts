import { defineConfig } from '@playwright/test'

/** The tests take only a slice of the stress cases, in which the mixed faults stand in for these. */
const ONLY_IN_FULL_STRESS = /(clock|full-disk|kills|long-haul|sharing|vanishing)\.spec/

// scripts/test.mjs builds the product first, and finds the programs that the suites need.
export default defineConfig({
  outputDir: 'test-results/e2e',
  timeout: 90_000,
  expect: { timeout: 20_000 },
  fullyParallel: true,
  // Tests wait about as much as they compute, so three keep two cores busy.
  workers: 3,
  forbidOnly: !!process.env.CI,
  reporter: [['list'], ['json', { outputFile: 'test-results/report.json' }]],
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 20_000,
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: process.env.STEPWATCH_TEST_CHROMIUM },
  },
  projects: [
    'portable',
    'cli',
    'python',
    'browser',
    'ssh',
    'slurm',
    'stress',
    'desktop',
    'npm',
    'packaged',
  ].map((name) => ({
    name,
    testDir: name === 'stress' ? name : `e2e/${name}`,
    testIgnore: name === 'stress' ? ONLY_IN_FULL_STRESS : [],
  })),
})
