import { readdirSync, readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { defineConfig } from 'vitest/config'

const tests = ['main', 'renderer', 'shared'].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.test.ts'))
    .map((path) => `${folder}/${path.replaceAll('\\', '/')}`),
)

/**
 * A file that replaces modules, clocks or variables gets a process of its own. The others share
 * theirs, since loading the modules anew for each takes a third of the time.
 */
const isolated = tests.filter((path) => /\bvi\.|process\.env\b/.test(readFileSync(path, 'utf8')))

export default defineConfig({
  resolve: { alias: { '@shared': fileURLToPath(new URL('shared', import.meta.url)) } },
  test: {
    testTimeout: 60_000,
    maxWorkers: '100%',
    env: { STEPWATCH_NO_WATCHER: '1' },
    projects: [
      {
        extends: true,
        test: { name: 'shared', include: tests, exclude: isolated, isolate: false },
      },
      { extends: true, test: { name: 'isolated', include: isolated } },
    ],
  },
})
