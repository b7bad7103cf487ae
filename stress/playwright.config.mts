import { defineConfig } from '@playwright/test'
import tests from '../playwright.config.mts'

// The full form. The short one is the `stress` project of the tests.
export default defineConfig({
  outputDir: '../test-results/stress',
  timeout: 900_000,
  expect: { timeout: 60_000 },
  fullyParallel: true,
  workers: 2,
  reporter: [['list'], ['./fault-reporter.ts']],
  use: tests.use,
  projects: [
    { name: 'stress' },
    ...(process.env.STEPWATCH_TEST_ELECTRON
      ? [{ name: 'desktop', testDir: '../e2e/desktop', grep: /crash/ }]
      : []),
  ],
})
