// The shell scripts that hold a run back and retry it. Both wrappers use them, so that runs share
// one queue however they were started.
import { IDLE } from '@shared/gpu-words'
import { DEFAULT_GRACE_SECONDS } from '@shared/model'
import { GPU_QUERIES } from '../gpu/scripts'
import clock from '../ssh/scripts/clock.sh?raw'
import processes from '../ssh/scripts/processes.sh?raw'
import checkpoint from './scripts/checkpoint.sh?raw'
import main from './scripts/main.sh?raw'
import progress from './scripts/progress.sh?raw'
import queue from './scripts/queue.sh?raw'
import retry from './scripts/retry.sh?raw'
import runs from './scripts/runs.sh?raw'
import stopRules from './scripts/stop-rules.sh?raw'
import waiting from './scripts/waiting.sh?raw'

const IDLE_LIMITS = `sw_idle_percent=${IDLE.busy} sw_idle_mebibytes=${IDLE.memory / 2 ** 20}`
const QUEUE = [GPU_QUERIES, IDLE_LIMITS, queue].join('\n')

/** What reads run folders and logs. */
export const RUN_FUNCTIONS = ['exec 2>/dev/null', processes, clock, runs, progress].join('\n')
export const SCHEDULE_SCRIPT = [RUN_FUNCTIONS, QUEUE, waiting, checkpoint, retry, main].join('\n')
export const LIST_GPUS_SCRIPT = `${QUEUE}\nsw_list_gpus`
export const STOP_RULE_FUNCTIONS = [
  runs,
  progress,
  `sw_grace_seconds=${DEFAULT_GRACE_SECONDS}`,
  stopRules,
].join('\n')
