// Where the product's own files are, and how to run one of them as a process.
import { delimiter, dirname, join, relative } from 'node:path'
import { IS_ELECTRON } from '../../model/runtime'
import { callersEnvironment } from './caller'

/** Every bundled file of main/ lies directly in dist/main. */
export const installed = (...path: string[]): string => join(__dirname, '..', '..', ...path)

export const SCRIPTS = {
  cli: installed('dist/main/stepwatch.js'),
  wrapper: installed('dist/main/wrapper.js'),
  watcher: installed('dist/main/watcher.js'),
  worker: installed('dist/main/worker.js'),
  decoder: installed('dist/main/decoder.js'),
  askpass: installed('dist/main/askpass.js'),
  demo: installed('examples/demo.cjs'),
}

export const AS_NODE: Record<string, string> = IS_ELECTRON ? { ELECTRON_RUN_AS_NODE: '1' } : {}

const isInAppImage = () => {
  const { APPIMAGE, APPDIR } = process.env
  return !!APPIMAGE && !!APPDIR && process.execPath.startsWith(APPDIR)
}

/**
 * This executable, for a process that may outlive this one. An AppImage is unmounted when its
 * process ends, so there the new process mounts the image for itself.
 */
export const lastingExecutable = (): string =>
  isInAppImage() ? process.env.APPIMAGE! : process.execPath

/** The words that run one of our scripts with `lastingExecutable`. */
export function lastingCommand(script: string): string[] {
  if (!isInAppImage()) return [process.execPath, script]
  const fromExecutable = JSON.stringify(relative(dirname(process.execPath), script))
  const load = `require(require('path').resolve(process.execPath, '..', ${fromExecutable}))`
  // The image's launcher may put --no-sandbox first, which Node refuses, unless it finds one already.
  return [lastingExecutable(), '-e', load, '--', '--no-sandbox']
}

/** This process's environment, without what Electron or an AppImage added for their own sake. */
export function usersEnvironment(): NodeJS.ProcessEnv {
  const env = callersEnvironment()
  delete env.ELECTRON_RUN_AS_NODE
  if (!isInAppImage()) return env
  for (const name of ['PATH', 'LD_LIBRARY_PATH', 'XDG_DATA_DIRS', 'GSETTINGS_SCHEMA_DIR']) {
    const own = env[name]
      ?.split(delimiter)
      .filter((entry) => entry !== '' && !entry.startsWith(process.env.APPDIR!))
    if (own?.length) env[name] = own.join(delimiter)
    else delete env[name]
  }
  for (const name of ['APPDIR', 'APPIMAGE', 'ARGV0', 'OWD']) delete env[name]
  return env
}
