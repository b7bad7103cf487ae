import { expect, test } from 'vitest'
import { metricName, roleOf, splitOf } from './roles'

const KEYS_BY_ROLE = {
  train_loss: ['loss', 'train/CrossEntropyLoss', 'Loss_D', 'lm loss', 'l_pix', '训练损失'],
  eval_loss: ['val_loss', 'Vali Loss', 'validLoss', 'test/nll', 'val_bpb', '验证集损失'],
  lr: ['lr', 'learning_rate', 'lr/pg0', 'optim0_lr0', 'L.r.'],
  grad_norm: ['grad_norm', 'gnorm', 'optim/total_grad_norm', 'norm'],
  reward: ['rollout/ep_rew_mean', 'episodic_return', 'eprewmean', 'AverageEpRet'],
  accuracy: ['Acc@1', 'val_accuracy', 'metrics/mAP50(B)', 'aAcc', 'top5'],
  tokens_per_s: ['tok/s', 'tokens_per_second_per_gpu', 'wps', 'Tokens/s/device'],
  step_time: ['dt', 'ms/batch', 'elapsed time per iteration (ms)', 'batch_cost'],
  mfu: ['mfu', 'MFU (%)'],
  other: ['loss_scale', 'reward_std', 'best_loss', 'val_ppl', 'eval/time', 'reader_cost'],
}

test.each(Object.entries(KEYS_BY_ROLE))('%s', (role, keys) => {
  for (const key of keys) expect(roleOf(key, splitOf(key)), key).toBe(role)
})

test('training and evaluation share the name of a metric', () => {
  expect(['train/acc', 'val_accuracy'].map(metricName)).toEqual(['accuracy', 'accuracy'])
})
