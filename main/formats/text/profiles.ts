// Known trainers whose names say too little for the first line to be read at once. Each profile is
// data: how its lines would be spelt in plain words, and samples that a test holds it to.

export interface Profile {
  trainer: string
  /** The first pattern that fits the start of a line is replaced. */
  spellings: [pattern: RegExp, plain: string][]
  samples: [printed: string, plain: string][]
}

export const PROFILES: Profile[] = [
  {
    trainer: 'ESPnet',
    spellings: [
      [/^(\d{1,6})epoch:train:\d{1,9}-(\d{1,9})batch:/, 'epoch $1 batch $2:'],
      [/^(\d{1,6})epoch results:/, 'epoch $1:'],
    ],
    samples: [
      ['3epoch:train:1-100batch: loss=2', 'epoch 3 batch 100: loss=2'],
      ['3epoch results: loss=2', 'epoch 3: loss=2'],
    ],
  },
  {
    trainer: 'Scripts that glue a count to its name',
    spellings: [
      [/^\[?[Ee](\d{1,6})[ |:]{1,3}[SsIiBb](\d{1,9})\b/, 'epoch $1 step $2'],
      [/^\[?([Ee]poch|[Ss]tep)[_-](\d{1,9})(?=[\s:,\]])/, '$1 $2'],
      [/^第 ?(\d{1,6}) ?轮/, 'epoch $1 '],
      [/^(\d{1,6})(?:st|nd|rd|-?th)? epoch,? (\d{1,9}) iter\b/, 'epoch $1 iter $2'],
      [/^(\d{1,6})(?:st|nd|rd|-?th)? epoch\b(?![ :=]{1,2}\d)/, 'epoch $1'],
    ],
    samples: [
      ['E3 S120 loss 2', 'epoch 3 step 120 loss 2'],
      ['epoch_3 loss 2', 'epoch 3 loss 2'],
      ['第3轮损失 2', 'epoch 3 损失 2'],
      ['3rd epoch, 100 iter, loss 2', 'epoch 3 iter 100, loss 2'],
      ['3rd epoch: loss 2', 'epoch 3: loss 2'],
    ],
  },
  {
    trainer: 'build-nanogpt',
    spellings: [
      [/^(\d{1,9}) (train|val) (?=\d{1,3}\.\d{1,9}$)/, 'step $1 $2 loss '],
      [/^(\d{1,9}) hella (?=\d\.\d{1,9}$)/, 'step $1 hella accuracy '],
    ],
    samples: [
      ['100 train 3.5', 'step 100 train loss 3.5'],
      ['100 hella 0.25', 'step 100 hella accuracy 0.25'],
    ],
  },
  {
    trainer: 'llm.c',
    spellings: [
      [/^s:(\d{1,9}) trl:/, 'step $1 train loss (trl):'],
      [/^s:(\d{1,9}) tel:/, 'step $1 val loss (tel):'],
      [/^s:(\d{1,9}) eval:/, 'step $1 eval accuracy:'],
    ],
    samples: [
      ['s:100 trl:3.5', 'step 100 train loss (trl):3.5'],
      ['s:100 tel:3.5', 'step 100 val loss (tel):3.5'],
      ['s:100 eval:0.25', 'step 100 eval accuracy:0.25'],
    ],
  },
  {
    trainer: 'LeRobot, whose `ep` counts episodes',
    spellings: [[/^(step:\S{1,9} smpl:\S{1,9}) ep:\S{1,9} epch:/, '$1 epoch:']],
    samples: [['step:2K smpl:8K ep:18 epch:0.35 loss:2', 'step:2K smpl:8K epoch:0.35 loss:2']],
  },
  {
    trainer: 'Marian',
    spellings: [[/^Ep\. (\d{1,6}) : Up\. (\d{1,9}) :/, 'epoch $1 | global step $2 |']],
    samples: [['Ep. 1 : Up. 500 : Cost 2', 'epoch 1 | global step 500 | Cost 2']],
  },
  {
    trainer: 'StyleGAN',
    spellings: [[/^tick (\d{1,9}) (?= {0,9}kimg)/, 'step $1 ']],
    samples: [['tick 3 kimg 12.0', 'step 3 kimg 12.0']],
  },
  {
    trainer: 'DeepSpeed, which reports its learning rate once while it sets up',
    spellings: [[/^step=0, skipped=0, lr=.*/, '']],
    samples: [['step=0, skipped=0, lr=[0.001]', '']],
  },
  {
    trainer: 'rl_games',
    spellings: [[/^(fps step: .{1,100}) (epoch: [\d/]{1,20})/, '$2 $1']],
    samples: [['fps step: 9000 epoch: 3/500', 'epoch: 3/500 fps step: 9000']],
  },
  {
    trainer: 'Flower',
    spellings: [[/^\s{0,8}fit progress: \((\d{1,9}), ([^,]{1,40}),/, 'round $1 loss $2, metrics']],
    samples: [
      [
        "fit progress: (3, 0.5, {'acc': 0.9}, 12.5)",
        "round 3 loss 0.5, metrics {'acc': 0.9}, 12.5)",
      ],
    ],
  },
  {
    trainer: 'PaddleOCR',
    spellings: [[/^cur metric,/, 'eval:']],
    samples: [['cur metric, acc: 0.5', 'eval: acc: 0.5']],
  },
  {
    trainer: 'pycocotools',
    spellings: [
      [
        /^\s{0,8}Average Precision {1,3}\(AP\) @\[ IoU=0\.50:0\.95 \| area= {0,5}all [^\]]{1,20}\]/,
        'eval {task} AP',
      ],
      [
        /^\s{0,8}Average Precision {1,3}\(AP\) @\[ IoU=0\.(\d\d) {1,9}\| area= {0,5}all [^\]]{1,20}\]/,
        'eval {task} AP$1',
      ],
      [/^\s{0,8}Average (?:Precision|Recall) {1,6}\(A[PR]\) @\[.*/, ''],
    ],
    samples: [
      [
        '  Average Precision  (AP) @[ IoU=0.50:0.95 | area=   all | maxDets=100 ] = 0.2',
        'eval bbox AP = 0.2',
      ],
      [
        ' Average Precision  (AP) @[ IoU=0.75      | area=   all | maxDets=100 ] = 0.2',
        'eval bbox AP75 = 0.2',
      ],
      [' Average Recall     (AR) @[ IoU=0.50:0.95 | area= small | maxDets=100 ] = 0.2', ''],
    ],
  },
]

/** Ultralytics prints its two headers to different outputs, so a file may have only the first. */
const IMPLIED_HEADERS = [
  { after: 'box_loss', header: ['Class', 'Images', 'Instances', 'P', 'R', 'mAP50', 'mAP50-95'] },
]

export const impliedHeaders = (seen: string[][]): string[][] =>
  IMPLIED_HEADERS.filter(({ after }) => seen.some((names) => names.includes(after))).map(
    ({ header }) => header,
  )

const SPELLINGS = PROFILES.flatMap(({ spellings }) => spellings)
const ANY_SPELLING = new RegExp(SPELLINGS.map(([pattern]) => pattern.source).join('|'))
const COCO_TASK = /^(?:IoU metric: |Evaluate annotation type \*|Evaluating )(bbox|segm|keypoints)/
/** An item of an `OrderedDict`, as Python printed it before 3.12: `('loss', 0.5)`. */
const PAIR = /\('([\w/@ .-]{1,80})', (-?\d[\d.e+-]{0,30}|nan)\)/g
const WIDE_PUNCTUATION = /[：，；（）]/

const narrowed = (sign: string) =>
  WIDE_PUNCTUATION.test(sign) ? `${sign.normalize('NFKC')} ` : sign

export const emptyProfileState = () => ({
  /** pycocotools prints the same lines for boxes and for masks, and names the task only above them. */
  cocoTask: 'bbox',
})

export const hasSpelling = (line: string): boolean => ANY_SPELLING.test(line)

export function respelled(state: ReturnType<typeof emptyProfileState>, printed: string): string {
  state.cocoTask = COCO_TASK.exec(printed)?.[1] ?? state.cocoTask
  const line = WIDE_PUNCTUATION.test(printed) ? [...printed].map(narrowed).join('') : printed
  if (line.includes("[('")) return line.replace(PAIR, '$1=$2')
  if (!hasSpelling(line)) return line
  const [pattern, plain] = SPELLINGS.find(([one]) => one.test(line))!
  return line.replace(pattern, plain.replace('{task}', state.cocoTask))
}
