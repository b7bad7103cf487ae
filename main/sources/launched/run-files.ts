// Reads the small files of a run folder.
import { isObject, parseJson } from '../../formats/structured/json'
import { readSmallFile, type Host } from '../../hosts/host'
import {
  filesOfAttempt,
  RUN_FILES,
  RUN_FOLDER_VERSION,
  type Manifest,
} from '../../hosts/run-folder'
import { SYSTEM_LANE, type StreamSpec } from '../../model/stream'
import { repositoryOf } from '../files/repository'
import type { FoundRun } from '../source'

export async function readJson<Content>(
  host: Host,
  folder: string,
  name: string,
): Promise<Content | null> {
  const content = parseJson((await readSmallFile(host, host.paths.join(folder, name))) ?? '')
  return isObject(content) ? (content as Content) : null
}

export async function readManifest(host: Host, folder: string): Promise<Manifest | null> {
  const manifest = await readJson<Manifest>(host, folder, RUN_FILES.manifest)
  if (
    typeof manifest?.stepwatch !== 'number' ||
    typeof manifest.id !== 'string' ||
    !Array.isArray(manifest.command)
  )
    return null
  if (manifest.stepwatch > RUN_FOLDER_VERSION)
    throw new Error(`A newer Stepwatch wrote the run folder ${folder}.`)
  return manifest
}

/** The paths of the attempts' logs, each with that of its marks. */
export function logsOfRunFolder(
  { paths }: Host,
  folder: string,
  attempts = 1,
): Map<string, string> {
  const all = Array.from({ length: Math.max(1, attempts) }, (_, at) => filesOfAttempt(at + 1))
  return new Map(all.map(({ log, marks }) => [paths.join(folder, log), paths.join(folder, marks)]))
}

export const streamsOfRunFolder = (host: Host, folder: string, attempts = 1): StreamSpec[] => [
  ...[...logsOfRunFolder(host, folder, attempts).keys()].map((path, at) => ({
    path,
    format: 'text',
    keepsText: true,
    lane: 'log',
    ...(at > 0 && { order: at }),
    split: null,
  })),
  {
    path: host.paths.join(folder, RUN_FILES.samples),
    format: 'samples',
    keepsText: false,
    lane: SYSTEM_LANE,
    split: null,
  },
]

/** Null if the folder is not one that a wrapper wrote. */
export async function launchedRunIn(host: Host, folder: string): Promise<FoundRun | null> {
  const manifest = await readManifest(host, folder)
  if (!manifest) return null
  const { id, name, tags, facts, startedAt, project, resumes, stopOn, cwd } = manifest
  return {
    locator: { kind: 'launched', host: host.name, path: folder },
    name,
    streams: streamsOfRunFolder(host, folder),
    launched: { id, tags, facts, startedAt, project, resumes, stopOn },
    projectFolder: cwd && ((await repositoryOf(host, cwd)) ?? cwd),
  }
}
