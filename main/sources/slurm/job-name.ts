import { readSmallFile, type Host } from '../../hosts/host'

const NAME_OPTION = /(?:^|\s)(?:-J\s*|--job-name[=\s]+)("[^"]*"|'[^']*'|\S+)/g

/** The name that Slurm will give the job, for what must be written before it is submitted. */
export async function jobNameOf(host: Host, cwd: string, script: string, options: string[]) {
  const text = await readSmallFile(host, host.paths.resolve(cwd, script)).catch(() => null)
  const lines = [...(text?.match(/^#SBATCH\s.*/gm) ?? []), options.join(' ')]
  const name = [...lines.join('\n').matchAll(NAME_OPTION)].at(-1)?.[1]
  return name?.replace(/^(["'])(.*)\1$/, '$2') ?? host.paths.basename(script)
}
