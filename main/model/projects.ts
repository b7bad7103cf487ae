// Names the project that a folder belongs to.

/** Such a folder holds a project's output, and is not the project. */
const OUTPUT_FOLDER =
  /^(\w+_)?(runs?|logs?|out|outputs?|results|experiments|exps?|checkpoints|multirun|tensorboard|tb|work_dirs?|wandb|mlruns|dvclive|catboost_info|version_\d+|[\d_-]+)$/i
/** Uploads and unpacked archives lie in Stepwatch's own folder. */
const IMPORT = /[\\/]imports[\\/][0-9a-f]{8,32}([\\/]|$)/

export const isOutputFolder = (name: string): boolean => OUTPUT_FOLDER.test(name)

export function projectOfFolder(folder: string): string | null {
  const own = folder.split(IMPORT).at(-1)!
  return own.split(/[\\/]/).findLast((name) => name !== '' && !isOutputFolder(name)) ?? null
}
