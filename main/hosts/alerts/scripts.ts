// The script by which a host tells of its runs while no Stepwatch is awake.
import { RUN_FUNCTIONS } from '../schedule/scripts'
import job from './scripts/job.sh?raw'
import main from './scripts/main.sh?raw'
import run from './scripts/run.sh?raw'
import send from './scripts/send.sh?raw'
import words from './scripts/words.sh?raw'

/** A body holds this, followed by `.text`, `.step` or `.at`, where the script fills something in. */
export const BLANK = 'stepwatch7f3ablank'

export const ALERT_SCRIPT = [RUN_FUNCTIONS, `sw_blank=${BLANK}`, send, words, run, job, main].join(
  '\n',
)
