// The examples that end each command's --help.
import type { Command } from 'commander'

const EXIT_STATUS = `Exit status: 0 fine, 1 failed, 2 wrong usage. "run" passes on the command's own.`

/** Each line follows the word `stepwatch`. A group such as `hosts` shows its commands' first. */
const EXAMPLES: Record<string, string[]> = {
  '': [
    '                             # open the app',
    'run -- python train.py --lr 3e-4',
    'add slurm-4812.out runs/',
    'add gpu-box:runs/',
    'wait last && stepwatch series last loss',
    'run --help                   # every command has examples',
  ],
  run: [
    'run -- python train.py --lr 3e-4',
    'run --detach --name gpt2 --tag baseline --fact params=124M -- python train.py',
    'run --resume gpt2 -- python train.py --resume out/last.pt',
    "run --host gpu-box --cwd gpt --setup 'conda activate gpt' -- python train.py",
    'run --detach --gpus 2 --after prepare --stop-on nan -- python train.py',
    "run --retry 3 --resume-with '--resume {checkpoint}' -- python train.py",
  ],
  'queue ls': ['queue ls'],
  'queue move': ['queue move gpt2 1'],
  submit: [
    'submit cluster train.sbatch --cwd gpt -- --time=8:00:00 --array=1-3',
    'submit cluster evaluate.sbatch --after gpt2',
  ],
  resubmit: ['resubmit gpt2', 'resubmit gpt2 -- --time=12:00:00'],
  add: [
    'add train.log lightning_logs/',
    'add wandb/ mlruns/ mlflow.db',
    'add gpu-box:runs/ --follow',
    'add slurm:cluster/4812',
    'add - < train.log',
  ],
  inspect: ['inspect train.log', 'inspect runs/ --json'],
  ls: [
    'ls',
    "ls gpt2 state:failed 'lr<1e-3'",
    'ls tag:sweep --columns lr,best.val_loss --sort best.val_loss --limit 5',
    "ls --columns 'setting.*,last.*' --format csv > runs.csv",
    'ls --watch',
  ],
  show: ['show last', 'show last --watch', 'show gpt2 --fields state,step,settings.lr --json'],
  search: ["search 'out of memory'", 'search nccl --where state:failed -n 20'],
  edit: [
    'edit last --name gpt2-wide --notes "twice the width"',
    "edit --where 'lr<1e-4' --tag slow --untag todo",
    'edit gpt2 --fact params=124M --role nll=eval_loss',
  ],
  join: ['join slurm-4812 slurm-4877'],
  split: ['split gpt2 2'],
  restore: ['restore            # lists the Trash', 'restore gpt2'],
  'corrections show': ['corrections show last'],
  'corrections add': ['corrections add last 1x9fk2:1 metric --name dice'],
  'corrections ls': ['corrections ls'],
  'corrections rm': ['corrections rm 1x9fk2:1 --run last'],
  'patterns add': ["patterns add last dice 'Dice after {} scans: {value}'"],
  'patterns ls': ['patterns ls'],
  'patterns rm': ['patterns rm dice --run last'],
  'expressions add': ["expressions add last gap 'val_loss - loss'"],
  'expressions ls': ['expressions ls last'],
  'expressions rm': ['expressions rm last gap'],
  mcp: ['mcp                    # give this command to your agent', 'mcp --allow-changes'],
  completion: [
    'completion bash > ~/.local/share/bash-completion/completions/stepwatch',
    'completion zsh > "${fpath[1]}/_stepwatch"',
    'completion fish > ~/.config/fish/completions/stepwatch.fish',
  ],
  series: [
    'series last loss',
    "series last 'val_loss - loss'",
    'series gpt2 eval_loss --x time --points 200 --json',
  ],
  media: ['media last', 'media gpt2 val/sample -o samples/', 'media gpt2 --budget 1024'],
  logs: ['logs last -n 200', 'logs gpt2 -f'],
  compare: [
    'compare gpt2 gpt2-wide',
    'compare gpt2 gpt2-wide --metric eval_loss --at 5000',
    'compare --where tag:sweep --by best --format latex',
  ],
  export: [
    'export last --format csv -o run.csv',
    'export gpt2 gpt2-wide --format html -o report.html',
    'export --where tag:sweep --format parquet --system -o sweep.parquet',
    'export gpt2 --format patch | git apply',
    'export gpt2 gpt2-wide --format bundle -o runs.zip',
  ],
  wait: [
    'wait last && python evaluate.py',
    'wait --where tag:sweep --timeout 3600',
    "wait gpt2 --until 'step>=1000'",
  ],
  cancel: ['cancel last', 'cancel gpt2 --timeout 10', "cancel --where 'tag:sweep loss>5'"],
  rm: ['rm gpt2 gpt2-wide', "rm --where 'state:failed step<10' --trash --yes"],
  serve: ['serve', 'serve --port 7007    # on your laptop: ssh -L 7007:127.0.0.1:7007 gpu-box'],
  jobs: ['jobs cluster', 'jobs cluster sweep.yaml --watch', 'jobs hf --summary'],
  tunnel: ['tunnel gpu-box 6006', 'tunnel cluster node17:8888 --local 9000'],
  'rules add': [
    'rules add grad_norm --above 10 --for 3',
    'rules add reward --below 0 --run last',
    'rules add --nan --stop',
    'rules add --stall 45m --stop',
  ],
  'rules ls': ['rules ls', 'rules ls --run last'],
  'rules rm': ['rules rm 2'],
  'hosts add': ['hosts add gpu-box', 'hosts add rented root@203.0.113.7 --port 2222'],
  'hosts ls': ['hosts ls'],
  'hosts test': ['hosts test gpu-box'],
  'hosts find': ['hosts find gpu-box'],
  'hosts rm': ['hosts rm rented'],
  'alerts add': [
    'alerts add - < webhook-url.txt',
    'alerts add https://example.org/gpt --kind ntfy',
  ],
  'catalog check': ['catalog check'],
  'catalog backup': ['catalog backup'],
  'catalog backups': ['catalog backups'],
  'catalog restore': ['catalog restore', 'catalog restore ~/catalog-copy.sqlite'],
  'catalog reset': ['catalog reset    # the old one is kept under set-aside/'],
  'alerts allow': ['alerts allow gpu-box', 'alerts allow cluster --silence 2h'],
  'alerts deny': ['alerts deny gpu-box'],
  'alerts log': ['alerts log', 'alerts log -n 100 --json'],
  'alerts ls': ['alerts ls'],
  'alerts test': ['alerts test'],
  'alerts rm': ['alerts rm 3f9a1c20    # an id from "stepwatch alerts ls"'],
}

const wordsOf = (command: Command): string[] =>
  command.parent ? [...wordsOf(command.parent), command.name()] : []

const linesOf = (command: Command): string[] =>
  EXAMPLES[wordsOf(command).join(' ')] ??
  command.commands.flatMap((one) => linesOf(one).slice(0, 1))

export function examplesOf(command: Command): string {
  const lines = linesOf(command).map((line) => `  stepwatch ${line}`)
  if (lines.length === 0) return ''
  return ['', 'Examples:', ...lines, ...(command.parent ? [] : ['', EXIT_STATUS])].join('\n')
}
