import { expect, test } from 'vitest'
import { leadingSeries } from './leading-series'

const loss = { key: 'loss', role: 'train_loss' }

test.each([
  ['reward', [loss, { key: 'reward', role: 'reward' }]],
  ['loss', [loss, { key: 'rewards/margins', role: 'reward' }]],
  ['loss', [{ key: 'val_loss', role: 'eval_loss' }, loss]],
])('%s leads (case %#)', (key, series) => {
  expect(leadingSeries(series).key).toBe(key)
})
