// Which way is better for a metric.
import type { Direction, Directions } from '@shared/comparison'
import type { Role } from '@shared/model'
import { wordsOf } from '../../model/roles'

const BY_ROLE: Partial<Record<Role, Direction>> = {
  train_loss: 'lower',
  eval_loss: 'lower',
  step_time: 'lower',
  reward: 'higher',
  accuracy: 'higher',
  tokens_per_s: 'higher',
  mfu: 'higher',
}
const LOWER =
  /\b(ppl|perplexity|fid|wer|cer|r?mse|rmsle|mae|mape|lpips|bpc|bpd|error|err|runtime)\b/
const HIGHER =
  /\b(f1|auc|auroc|precision|recall|m?iou|dice|bleu|rouge\w*|psnr|ssim|r2|ndcg|mrr|mcc|score|success|per second)\b/

/** `id` is the role for a role's leading series, and otherwise the key. */
export function directionOf(id: string, role: Role, chosen: Directions): Direction {
  if (Object.hasOwn(chosen, id)) return chosen[id]!
  if (role !== 'other') return BY_ROLE[role] ?? 'neither'
  const words = wordsOf(id).join(' ')
  if (LOWER.test(words)) return 'lower'
  return HIGHER.test(words) ? 'higher' : 'neither'
}
