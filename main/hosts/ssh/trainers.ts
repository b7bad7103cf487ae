// Finds the user's training processes on a host, with what they write to.
import type { Trainer } from '@shared/hosts'
import { redactText } from '../../model/secrets/redaction'
import script from './scripts/trainers.sh?raw'
import { quote, type Shell } from './shell'

interface Process {
  pid: number
  parent: number
  command: string
  files: { descriptor: number; isWritten: boolean; target: string }[]
}

const NOT_A_TRAINER =
  /\b(jupyter|ipykernel|tensorboard|pylsp|pyright|language.?server|resource_tracker|wandb-(service|core)|gpustat|nvitop|pip|supervisord)\b/
const NOT_A_LOG =
  /^\/(dev|proc|sys|memfd:)|\(deleted\)$|\.(lock|wandb|sqlite|db|pt|pth|ckpt|safetensors|arrow|npy|so)(-\w+)?$|\/debug(-\w+)?\.log$|\/runs\/[\da-f]+\/pipe$/

function parseProcess(section: string): Process {
  const [ids = '', command = '', ...listing] = section.split('\n')
  const [pid = 0, parent = 0] = ids.split(' ').map(Number)
  const files = listing.flatMap((line) => {
    const [, mode, descriptor, target] = /^l(..).*? (\d+) -> (.*)$/.exec(line) ?? []
    return target ? { descriptor: Number(descriptor), isWritten: mode!.endsWith('w'), target } : []
  })
  return { pid, parent, command: command.trim(), files }
}

const logsOf = ({ files }: Process) =>
  files
    .filter(
      ({ isWritten, target }) => isWritten && target.startsWith('/') && !NOT_A_LOG.test(target),
    )
    .map(({ target }) => target)

export async function findTrainers(shell: Shell): Promise<Trainer[]> {
  const marker = shell.marker.slice(1, -1)
  const { output } = await shell.run(`sh -c ${quote(script)} sh ${marker}`)
  const sections = output.toString().split(marker).slice(1)
  const panes = (sections.pop() ?? '')
    .split('\n')
    .slice(1)
    .map((line) => line.split(/ (\S+) (.*)/))
  // Zombies and the kernel's own threads have no command.
  const all = sections.map(parseProcess).filter(({ command }) => command !== '')
  const isTee = (process: Process) => /^(\S*\/)?tee\b/.test(process.command)
  const trainers = all.filter((process) => !isTee(process) && !NOT_A_TRAINER.test(process.command))

  // A launcher's ranks and their data loaders are one run.
  const leaderOf = (process: Process): Process => {
    const parent = trainers.find(({ pid }) => pid === process.parent)
    return parent ? leaderOf(parent) : process
  }
  return trainers
    .filter((process) => leaderOf(process) === process)
    .map((leader) => {
      const family = trainers.filter((process) => leaderOf(process) === leader)
      const outputs = family
        .flatMap(({ files }) =>
          files.filter(({ descriptor }) => descriptor === 1 || descriptor === 2),
        )
        .map(({ target }) => target)
      const tees = all.filter(
        (process) =>
          isTee(process) &&
          process.files.some(
            ({ descriptor, target }) => descriptor === 0 && outputs.includes(target),
          ),
      )
      const [, id, name] = panes.find(([terminal]) => outputs.includes(terminal!)) ?? []
      return {
        pid: leader.pid,
        command: redactText(leader.command).slice(0, 500),
        files: [...new Set([...family, ...tees].flatMap(logsOf))],
        pane: id && name ? { id, name } : null,
      }
    })
}

/** Has tmux copy a pane's history and all its future output to a file, and returns the file. */
export async function followPane(shell: Shell, pane: string): Promise<string> {
  const { status, output } = await shell.run(`(
    pane=${quote(pane)}
    name=$(tmux display-message -p -t "$pane" '#{pane_pid}') && [ -n "$name" ] || exit 2
    file=$sw_folder/panes/tmux-$name.log
    printf %s "$file"
    if [ "$(tmux display-message -p -t "$pane" '#{pane_pipe}')" = 1 ]; then [ -f "$file" ] || exit 3; exit 0; fi
    umask 077
    mkdir -p "$sw_folder/panes" && printf '%s\\n' "$(tmux capture-pane -p -e -J -S - -t "$pane")" >"$file" || exit 13
    quoted=$(printf %s "$file" | sed -e "s/'/'\\\\\\\\''/g" -e 's/[#%]/&&/g')
    tmux pipe-pane -t "$pane" "exec cat >>'$quoted'"
  )`)
  if (status === 0) return output.toString()
  throw new Error(
    status === 3
      ? 'That pane is already piped elsewhere, and tmux allows only one pipe.'
      : 'That tmux pane is gone, or cannot be copied to a file.',
  )
}
