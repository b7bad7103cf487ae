// Every layout of a job's folder. A new one is a file beside these, and a line here.
import { catBoost } from './catboost'
import type { Detector } from './detector'
import { dvcLive } from './dvclive'
import { eventFolders } from './event-folders'
import { hydra } from './hydra'
import { lightning } from './lightning'
import { mlflow } from './mlflow'
import { rayTune } from './ray-tune'
import { summaryWriter } from './summary-writer'
import { trainer } from './trainer'
import { wandb } from './wandb'

/** Several may fit one folder. Where they disagree, the later wins. */
export const DETECTORS: Detector[] = [
  eventFolders,
  summaryWriter,
  trainer,
  lightning,
  dvcLive,
  rayTune,
  catBoost,
  hydra,
  wandb,
  mlflow,
]
