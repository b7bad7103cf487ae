// The shell scripts that sample GPUs, each with the functions that it needs.
import { APP_QUERY, CSV_FORMAT, GPU_QUERY } from '../../formats/system/gpu-reading'
import { quote } from '../ssh/quote'
import clock from '../ssh/scripts/clock.sh?raw'
import processes from '../ssh/scripts/processes.sh?raw'
import attached from './scripts/attached.sh?raw'
import client from './scripts/client.sh?raw'
import jobNode from './scripts/job-node.sh?raw'
import jobStep from './scripts/job-step.sh?raw'
import lock from './scripts/lock.sh?raw'
import sampler from './scripts/sampler.sh?raw'
import sampling from './scripts/sampling.sh?raw'

const BASE = `exec 2>/dev/null\n${processes}\n${lock}`
export const GPU_QUERIES = `sw_gpu_query=${GPU_QUERY} sw_app_query=${APP_QUERY} sw_gpu_format=${CSV_FORMAT}`

export const SAMPLER_SCRIPT = [BASE, GPU_QUERIES, sampler].join('\n')
/** The functions for processes, and `sw_gpu_reading`. */
export const READING_FUNCTIONS = [BASE, `sw_gpu_sampler=${quote(SAMPLER_SCRIPT)}`, client].join(
  '\n',
)
/** `READING_FUNCTIONS`, and `sw_sample`. */
export const SAMPLING_FUNCTIONS = [READING_FUNCTIONS, clock, sampling].join('\n')
export const JOB_NODE_SCRIPT = [SAMPLING_FUNCTIONS, jobNode].join('\n')
export const ATTACHED_SCRIPT = [SAMPLING_FUNCTIONS, attached].join('\n')
export const JOB_STEP_SCRIPT = [BASE, jobStep].join('\n')
