// Lines that tell how a run ended. Each rule brings samples, which a test holds against all rules.
import type { Ending } from '@shared/model'

export const CAUSE = 3
/** What other ranks and the launcher see when one process dies. */
export const SYMPTOM = 2
/** Only says that something failed. */
export const MESSENGER = 1

export interface EndingRule {
  ending: Ending
  weight: number
  pattern: RegExp
  samples: string[]
}

/** Opens a launcher's line about the run's own process, and not about a helper or a command of it. */
export const OWN_EXIT = String.raw`^\W{0,8}(?:the )?(?:main |training )?(?:process|job|script|training|container)(?: \d+)? (?:exited|finished) with (?:exit |return )?(?:code|status):? `

/** The first rule that fits a line wins. */
export const ENDING_RULES: EndingRule[] = [
  {
    ending: 'time_limit',
    weight: CAUSE,
    pattern: /DUE TO TIME LIMIT|job killed: walltime|TERM_RUNLIMIT|Job timed out/,
    samples: [
      'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2030-01-01T00:00:00 DUE TO TIME LIMIT ***',
      '=>> PBS: job killed: walltime 61 exceeded limit 60',
    ],
  },
  {
    ending: 'preempted',
    weight: CAUSE,
    pattern: /DUE TO (?:PREEMPTION|JOB REQUEUE)|TERM_PREEMPT/,
    samples: [
      'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2030-01-01T00:00:00 DUE TO PREEMPTION ***',
    ],
  },
  {
    ending: 'node_failure',
    weight: CAUSE,
    pattern:
      /DUE TO NODE FAILURE|error: Node failure on|uncorrectable (?:ECC|NVLink) error|GPU has fallen off the bus/,
    samples: [
      'srun: error: Node failure on n4',
      'RuntimeError: CUDA error: uncorrectable ECC error encountered',
    ],
  },
  {
    ending: 'host_oom',
    weight: CAUSE,
    pattern:
      /oom[-_]kill|task \d+: Out Of Memory|Exceeded (?:job|step) memory limit|OOMKilled|TERM_MEMLIMIT|job killed: v?mem|Out of memory: Kill|^(?:[\w.]*_Array)?MemoryError\b|DefaultCPUAllocator: (?:can't allocate|not enough) memory|\[Errno 12\]|std::bad_alloc|node running low on memory|ray\.exceptions\.OutOfMemoryError|java\.lang\.OutOfMemoryError|RayOutOfMemoryError|JavaScript heap out of memory/,
    samples: [
      'slurmstepd: error: Detected 1 oom_kill event in StepId=7.batch.',
      'MemoryError',
      'ray.exceptions.OutOfMemoryError: 2 workers were stopped',
      'OSError: [Errno 12] Cannot allocate memory',
    ],
  },
  {
    ending: 'cuda_oom',
    weight: CAUSE,
    pattern:
      /(?:CUDA|HIP|MPS backend|XPU|NPU)(?: error:| failure \d+)? '?out of memory|(?<!RayTaskError\()OutOfMemoryError|CUDA_ERROR_OUT_OF_MEMORY|CU(?:BLAS|DNN)_STATUS_ALLOC_FAILED|RESOURCE_EXHAUSTED: Out of memory|ResourceExhaustedError|cudaErrorMemoryAllocation|OOM when allocating|out of memory in memory space|RESOURCE_EXHAUSTED: .{0,100}(?:allocat|memory)|Out of memory error on GPU|cuda(?:Malloc|Success| runtime error).{0,40}out of memory|\[METAL\] .{0,60}Insufficient Memory/i,
    samples: [
      'torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.',
      'RuntimeError: CUDA error: out of memory',
      'RuntimeError: cuda runtime error (2) : out of memory at a.cu:1',
      'jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Error allocating device buffer',
      'OOM when allocating tensor with shape[8,8] and type float',
      'libc++abi: [METAL] Command buffer execution failed: Insufficient Memory',
    ],
  },
  {
    ending: 'disk_full',
    weight: CAUSE,
    pattern:
      /No space left on device|Disk quota exceeded|not enough (?:space on the disk|disk space)|PytorchStreamWriter failed writing|\] \. unexpected pos \d+/i,
    samples: [
      'OSError: [Errno 28] No space left on device',
      'OSError: [Errno 122] Disk quota exceeded',
    ],
  },
  {
    ending: 'nan',
    weight: CAUSE,
    pattern:
      /^[\w.]*(?:Error|Exception)\b.{0,200}?(?:(?<!['"])\bnan\b(?!['"])|non-finite|loss (?:is probably )?explod|scale already at minimum)|Loss is (?:nan|-?inf), stopping|Invalid loss, terminating|Model diverged with loss = NaN|\b(?:nan|non-finite)\b.{0,80}\b(?:stopping|aborting|exiting|terminating)\b|\b(?:stopping|stopped|aborting|aborted)\b.{0,30}\bnan\b/i,
    samples: [
      'FloatingPointError: Loss became infinite or NaN at iteration=12!',
      'Loss is nan, stopping training',
      'NaN loss at step 12. Aborting.',
      'Training stopped: the loss is NaN',
    ],
  },
  {
    ending: 'cancelled',
    weight: SYMPTOM,
    pattern:
      /\*\*\* (?:JOB|STEP) .{1,200}? CANCELLED AT|^KeyboardInterrupt\b|Detected KeyboardInterrupt|TERM_OWNER|got signal: 2$|Training (?:process stopped|(?:was )?(?:interrupted|cancell?ed))/,
    samples: [
      'slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2030-01-01T00:00:00 ***',
      'KeyboardInterrupt',
    ],
  },
  {
    ending: 'nccl',
    weight: SYMPTOM,
    pattern:
      /Watchdog caught collective operation timeout|Some NCCL operations have failed|NCCL's watchdog got stuck|NCCL (?:error|communicator was aborted|watchdog thread terminated|timeout)|DistBackendError|nccl(?:SystemError|InternalError|RemoteError|UnhandledCudaError)/,
    samples: [
      '[E ProcessGroupNCCL.cpp:1] [Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)',
    ],
  },
  {
    ending: 'killed',
    weight: SYMPTOM,
    pattern:
      /^(?:Killed|Terminated)\s*$|: line \d+: +\d+ (?:Killed|Terminated)|task \d+: (?:Killed|Terminated)|is killed by signal|\(exitcode: -(?:9|15)\)|Signal 9 \(SIGKILL\)|SignalException: Process (?!\d+ got signal: 15)|terminated with signal SIGKILL|died with <Signals\.SIGKILL|exits with return code = -9/,
    samples: [
      'Killed',
      'job.sh: line 4:  812 Killed    python train.py',
      'RuntimeError: DataLoader worker (pid 12) is killed by signal: Killed.',
    ],
  },
  {
    // The trainer caught the signal and left as it was asked to. Launchers also send it after a crash.
    ending: 'cancelled',
    weight: MESSENGER,
    pattern: /got signal: 15$|Received (?:signal )?SIGTERM|SIGTERM received|Termination signal/,
    samples: ['[rank: 0] Received SIGTERM: 15', 'FatalError: `Termination signal` is detected'],
  },
  {
    ending: 'exception',
    weight: SYMPTOM,
    pattern:
      /^terminate called after throwing|^Fatal Python error: Aborted|Aborted {1,30}\(core dumped\)|DataLoader worker .{0,60}exited unexpectedly/,
    samples: [
      "terminate called after throwing an instance of 'c10::Error'",
      'job.sh: line 4:  812 Aborted      (core dumped) python train.py',
      'RuntimeError: DataLoader worker (pid(s) 12) exited unexpectedly',
    ],
  },
  {
    ending: 'exception',
    weight: MESSENGER,
    pattern:
      /ChildFailedError|RayTaskError|died with <Signals|returned non-zero exit status|CalledProcessError|Process(?:Exited|Raised)Exception|Connection (?:closed|reset) by peer|^BrokenPipeError|^EOFError$|^_?queue\.Empty|^Exited with exit code [1-9]|process to finish\.\.\. \(failed|srun: error: .{0,100}Exited with exit code|failed \(exitcode: |exits with return code|Training (?:failed with return code|process terminated unexpectedly)/,
    samples: [
      'torch.distributed.elastic.multiprocessing.errors.ChildFailedError:',
      'srun: error: n1: task 0: Exited with exit code 1',
    ],
  },
  {
    ending: 'killed',
    weight: MESSENGER,
    pattern: new RegExp(`${OWN_EXIT}(?:137|143|-9|-15)\\b`, 'i'),
    samples: ['Process finished with exit code 137'],
  },
  {
    ending: 'exception',
    weight: MESSENGER,
    pattern: new RegExp(`${OWN_EXIT}-?[1-9]`, 'i'),
    samples: ['Process finished with exit code 1'],
  },
  {
    ending: 'exception',
    weight: CAUSE,
    pattern:
      /^(?:\w+\.){0,12}(?:[A-Z]\w*)?(?:Error|Exception|ExceptionGroup)(?::\s|:?$)|^(?:An )?error (?:occurred )?during training|Segmentation fault|Bus error|^Fatal Python error|Illegal instruction|: command not found$|can't open file '|\.py: error: |^\S+: error: (?:the following arguments|unrecognized arguments|argument )|^Training failed\b|^\[CUDA ERROR\]/i,
    samples: [
      'RuntimeError: shapes do not match',
      'KeyError: 0',
      'job.sh: line 4:  812 Segmentation fault      (core dumped) python train.py',
      'Error during training: no frames',
      'job.sh: line 3: pyhton: command not found',
    ],
  },
]

/** Lines that no rule may take for an ending. */
export const HARMLESS_SAMPLES = [
  'number of nan iterations: 0',
  'Error running lspci, falling back to the device name',
  'Error: 0.0312',
  'ValidationError: 0.0312',
  'Test Error:',
  'wandb: sync process exited with code 1',
  "Command 'nvidia-smi' exited with code 0",
  'NaN gradient at step 12, skipping the batch',
  'early_stopping_on_nan: True',
  'n1:41:41 [0] NCCL INFO Using network IB',
  'WARNING: OOM: CUDA out of memory, skipping this batch',
  'E external/xla/cuda_dnn.cc:1] Unable to register cuDNN factory',
  'TORCH_NCCL_ASYNC_ERROR_HANDLING=1',
  'UserWarning: this may cause CUDA out of memory errors',
  "slurmstepd: error: couldn't chdir to `/work': No such file or directory: going to /tmp instead",
]

export const RESUME =
  /\bresum(?:ed|ing) (?:training|from|at|run)\b|---- resumed|\bContinuing training from\b|\bRestoring states from the checkpoint/i

export const RESUME_POINT = /\bfrom\b|checkpoint|ckpt|---- resumed/i

/** `Loading checkpoint ckpt/step_361.pt`. An evaluation may load one too, and says so. */
export const CHECKPOINT_LOAD =
  /^(?!.*(?:best|eval|valid|test)).*\b(?:load|restor)(?:ed|ing)\b.{0,40}(?:checkpoint|ckpt|snapshot)/i

export const PHASE =
  /^(?:Initializing|Loading|Downloading|Preparing|Compiling|Precomputing|Tokenizing|Building|Saving|Evaluating|Validating|(?:Starting|Running|Begin) (?:validation|evaluation))\b/i

export const TRACKERS: { tracker: string; pattern: RegExp }[] = [
  {
    tracker: 'Weights & Biases',
    pattern: /https:\/\/[\w.-]*wandb\.[\w.]+\/[\w.-]+\/[\w.%-]+\/runs\/[\w-]+/,
  },
  {
    tracker: 'MLflow',
    pattern: /https?:\/\/[\w.:-]+(?:\/[\w.-]+){0,5}\/#\/experiments\/\w+\/runs\/\w+/,
  },
  {
    tracker: 'Trackio',
    pattern:
      /(?<=(?:trackio|View dashboard).{0,100})https?:\/\/[\w.:-]+(?:\/[\w./-]*)?(?:\?project=[\w.%-]+)?/i,
  },
]
