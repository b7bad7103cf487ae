// What a metric's name says about it.
import { memoized } from '@shared/memoized'
import type { Role, Split } from '@shared/model'

const SPLIT_WORDS: [RegExp, Split][] = [
  [
    /^(val|vali|vld|valid|validat(ion|e|ed|ing)|eval|evaluat(ion|e|ed|ing)|dev|(val|valid|dev)set|holdout|heldout|validaci[oó]n|validação|validazione|validierung|валидаци[ия])$/,
    'eval',
  ],
  [/^(test|testing|tested|tst|testset)$/, 'test'],
  [
    /^(train|training|trained|trn|trainset|entrenamiento|treino|treinamento|entra[iî]nement)$/,
    'train',
  ],
]

/** Some languages join their words, so these are looked for inside a name, the longer first. */
const IN_ENGLISH: Record<string, string> = {
  训练集: 'train',
  验证集: 'val',
  测试集: 'test',
  训练: 'train',
  验证: 'val',
  测试: 'test',
  损失: 'loss',
  准确率: 'accuracy',
  学习率: 'lr',
  轮次: 'epoch',
  奖励: 'reward',
  訓練: 'train',
  検証: 'val',
  驗證: 'val',
  損失: 'loss',
  학습률: 'lr',
  학습: 'train',
  훈련: 'train',
  검증: 'val',
  손실: 'loss',
  정확도: 'accuracy',
  trainingsverlust: 'train loss',
  validierungsverlust: 'val loss',
  testverlust: 'test loss',
}
const JOINED_WORD = new RegExp(Object.keys(IN_ENGLISH).join('|'), 'g')
const MAY_BE_JOINED = /[^ -~]|verlust/

/** Remembered only for speed: one name is asked about several times in a row. */
let lastWords = { key: '', words: [] as string[] }

/** `valLoss` and `val/loss` both give `val` and `loss`; `mAP50` stays whole. */
export function wordsOf(key: string): readonly string[] {
  if (key === lastWords.key) return lastWords.words
  const spaced = key.replace(/([a-z]{2})([A-Z][a-z])/g, '$1 $2').toLowerCase()
  const parted = MAY_BE_JOINED.test(spaced)
    ? spaced.replace(JOINED_WORD, (word) => ` ${IN_ENGLISH[word]} `)
    : spaced
  lastWords = { key, words: parted.match(/[\p{L}\d%]+/gu) ?? [] }
  return lastWords.words
}

const ANY_SPLIT_WORD = new RegExp(SPLIT_WORDS.map(([cue]) => cue.source).join('|'))

export const splitOfWord = (word: string): Split | null =>
  ANY_SPLIT_WORD.test(word) ? SPLIT_WORDS.find(([cue]) => cue.test(word))![1] : null

export const splitOf = memoized((text): Split | null => {
  const words = wordsOf(text).filter(splitOfWord)
  // In `eval/test_loss`, "eval" is the activity and "test" the data.
  if (words[0]?.startsWith('eval') && words.map(splitOfWord).includes('test')) return 'test'
  return splitOfWord(words[0] ?? '')
})

/** The name that a metric's training and evaluation series have in common. */
export const metricName = memoized((key) => {
  const name = wordsOf(key)
    .filter((word) => !splitOfWord(word) && word !== 'with')
    .join(' ')
    .replace(/\bacc\b/, 'accuracy')
    .replace(/^lr$/, 'learning rate')
  return name || key
})

/** The same for `val_loss` and `eval/loss`. */
export const metricIdentity = (series: {
  key: string
  split: Split | null
  rank: number | null
}): string => `${series.split ?? 'train'} ${series.rank ?? 0} ${metricName(series.key)}`

/** The first rule that fits wins. Each is tried on the key's words, joined by spaces. */
const ROLE_RULES: [RegExp, Role][] = [
  [
    /\b(scale|scaler|weight|coeff?|coefficient|every|interval|ppl|perplexity|std|stdev|best)\b/,
    'other',
  ],
  [/\b(lr\d*|lrm|learn(ing)? ?rates?)\b|^l r$/, 'lr'],
  [
    /\b(grad(ient)?s? ?(\w+ )?norms?|gnorm)\b|^(train |total |g )?norm$|^(gn|grad|grdn)$/,
    'grad_norm',
  ],
  [/\bmfu\b|\bmodel flops utili[sz]ation\b/, 'mfu'],
  [/%.{0,60}\btok|\btok.{0,60}%/, 'other'],
  [
    /\b((tok(en)?s?|words) (per )?(gpu |device )?(per )?(s|sec|second)|tps|wps|tgs)\b/,
    'tokens_per_s',
  ],
  [/loss(es)?\d*\b|\b(bpb|nll|cross ?entropy|xent)\b/, 'train_loss'],
  [/(^| )(verlust|perte|p[eé]rdida|perda|perdita|потер[ия])( |$)/, 'train_loss'],
  [
    /^((train|training|val|valid|validation|test|avg|average) )?(ce|bce)$|^l (pix|total)$/,
    'train_loss',
  ],
  [/\baccurac(y|ies)/, 'accuracy'],
  [
    /\b(rewards?|rew|returns?|eprew(mean)?|ep ?ret)\b|\bscore mean\b|\b(rollout|episode) score$/,
    'reward',
  ],
  [/\b([am]?acc\d*|accu|top ?[15]|prec [15]|map\d*|ap\d*|exact match|pck)\b/, 'accuracy'],
  [
    /^(train |perf )?(time|dt)( ms| s)?$|\bstep avg\b|\b(step|iter|iteration|batch) (time|timing|duration|cost|t)\b/,
    'step_time',
  ],
  [
    /\b(time|ms|s|secs?|seconds) (per )?(step|iter|iteration|it|batch|tick)\b|\btiming (s )?step$|^updt s$/,
    'step_time',
  ],
]

const roleOfName = memoized((key): Role => {
  const words = wordsOf(key).join(' ')
  return ROLE_RULES.find(([rule]) => rule.test(words))?.[1] ?? 'other'
})

export function roleOf(key: string, split: Split | null): Role {
  const role = roleOfName(key)
  if (split !== 'eval' && split !== 'test') return role
  if (role === 'train_loss') return 'eval_loss'
  // The speed of an evaluation says nothing about the speed of training.
  return role === 'step_time' || role === 'tokens_per_s' || role === 'mfu' ? 'other' : role
}

/**
 * Among the series of a role, those with the lowest number may lead it. Validation comes before
 * test, and an accuracy on held-out data before one on the training data.
 */
export function splitPrecedence(series: { key: string; role: Role; split: Split | null }): number {
  const { key, role, split } = series
  if (role === 'other') return 0
  if (split === 'test') return 1
  // `eval_train_loss` is an evaluation on the training data.
  if (split === 'eval') return wordsOf(key).map(splitOfWord).lastIndexOf('train') > 0 ? 2 : 0
  return role === 'accuracy' ? 2 : 0
}

const QUALITY =
  /\b(ppl|perplexity|f1|auc|auroc|precision|recall|m?iou|m?io u|dice|bleu|rouge\w*|psnr|ssim|fid|wer|cer|mse|rmse|rmsle|mae|mape|r2|l[12]|merror|ndcg|mrr|mcc|elbo|bpc|bpd|lpips|kl|entropy|error|err|score)\b|^cost$/

/** `iou_threshold` is chosen, not measured. */
const SETTING = /\b(thr|thres|thresh|threshold)$/

/** Whether the name says how good the model is, as a loss or an F1 score does. */
export function measuresQuality(key: string): boolean {
  const role = roleOf(key, null)
  if (role === 'train_loss' || role === 'accuracy' || role === 'reward') return true
  const words = wordsOf(key).join(' ')
  return role === 'other' && QUALITY.test(words) && !SETTING.test(words)
}
