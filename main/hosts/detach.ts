import type { Host } from './host'

const START_TIMEOUT_MS = 60_000
const DETACH = `umask 077 && mkdir -p "$1" && rm -f "$1/ended" || exit
"$(command -v setsid || command -v nohup)" sh -c "$0" stepwatch-step "$@" </dev/null >/dev/null 2>&1 &`

/** Starts a script that outlives the call. Its first argument is a folder, which is made for it. */
export async function startDetachedScript(
  host: Host,
  script: string,
  [folder, ...words]: [string, ...string[]],
  unsetPrefixes: string[] = [],
): Promise<void> {
  const { status, stderr } = await host.execute({
    name: 'sh',
    words: ['-c', DETACH, script, folder, ...words],
    env: {},
    unsetPrefixes,
    timeoutMs: START_TIMEOUT_MS,
  })
  if (status !== 0) throw new Error(stderr.trim() || `${folder} cannot be written.`)
}
