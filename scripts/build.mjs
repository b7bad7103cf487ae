// Builds the three layers into dist/. The targets reach back to Node 18 and Chrome 114, so that
// the result also runs in Electron 25.
import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import react from '@vitejs/plugin-react'
import { build } from 'vite'
import { addShellHeader } from './shell-header.mjs'

const root = fileURLToPath(new URL('..', import.meta.url))
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
const installed = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })

/** @type {import('vite').InlineConfig} */
const common = {
  configFile: false,
  logLevel: 'warn',
  root,
  resolve: { alias: { '@shared': join(root, 'shared') } },
}

/** jsPDF loads these for pages of HTML, which Stepwatch never gives it. */
const UNUSED_BY_PDF = ['canvg', 'dompurify', 'html2canvas']

/** Beside each bundle, the licences of the packages in it. */
const license = { fileName: 'THIRD-PARTY-NOTICES.md' }

/**
 * Bundles everything but Electron and the packages that are installed with the product.
 * @param {string} folder
 * @param {Record<string, string>} input
 */
function buildForNode(folder, input) {
  return build({
    ...common,
    ssr: { noExternal: true, external: ['electron', ...installed] },
    build: {
      ssr: true,
      license,
      target: 'node18',
      outDir: join('dist', folder),
      rolldownOptions: {
        input,
        output: {
          format: 'cjs',
          entryFileNames: '[name].js',
          chunkFileNames: '[name]-[hash].js',
          dynamicImportInCjs: false,
        },
      },
    },
  })
}

rmSync(join(root, 'dist'), { recursive: true, force: true })
await buildForNode('main', {
  stepwatch: 'main/stepwatch.ts',
  desktop: 'main/desktop/app.ts',
  worker: 'main/monitor/runtime/worker.ts',
  decoder: 'main/monitor/ingest/decoder-thread.ts',
  askpass: 'main/hosts/ssh/askpass.ts',
  wrapper: 'main/hosts/local/wrapper/detached.ts',
  watcher: 'main/monitor/runtime/watcher.ts',
})
await buildForNode('preload', { preload: 'preload/preload.ts' })
await build({
  ...common,
  root: join(root, 'renderer'),
  base: './',
  plugins: [react()],
  build: {
    license,
    target: 'chrome114',
    outDir: join(root, 'dist/renderer'),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1500,
    rolldownOptions: { external: UNUSED_BY_PDF },
  },
})
// One script and one style sheet, which each report carries inside it.
await build({
  ...common,
  mode: 'report',
  plugins: [react()],
  define: { 'process.env.NODE_ENV': '"production"' },
  build: {
    license,
    target: 'chrome114',
    outDir: join(root, 'dist/report'),
    lib: {
      entry: 'renderer/report/main.tsx',
      name: 'report',
      formats: ['iife'],
      fileName: () => 'report.js',
      cssFileName: 'report',
    },
  },
})
// What `stepwatch mcp` draws its pictures with.
for (const [from = '', name = ''] of [
  ['@resvg/resvg-wasm/index_bg.wasm', 'resvg.wasm'],
  ['@fontsource-variable/inter/LICENSE', 'inter-LICENSE'],
  ...['latin', 'latin-ext', 'greek', 'cyrillic'].map((letters) => [
    `@fontsource-variable/inter/files/inter-${letters}-wght-normal.woff2`,
    `inter-${letters}.woff2`,
  ]),
])
  cpSync(join(root, 'node_modules', from), join(root, 'dist/pictures', name))
addShellHeader(join(root, manifest.bin.stepwatch))
chmodSync(join(root, manifest.bin.stepwatch), 0o755)
