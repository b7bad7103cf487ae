import { expect, test } from 'vitest'
import { settingsOfCommand } from './from-command'

test.each([
  ['python -u train.py -b 32 -lr=0.1 --amp', { b: 32, lr: 0.1, amp: true }],
  [
    'python train.py configs/a.yaml --lr 0.1 data/',
    { arg1: 'configs/a.yaml', lr: 0.1, arg2: 'data/' },
  ],
  ['python -m lab.train --steps 30 60 optim.lr=1', { steps: '[30,60]', 'optim.lr': 1 }],
  ['python train.py --aug flip --aug crop', { aug: 'crop', 'aug (earlier)': 'flip' }],
  ['srun -N 2 torchrun --standalone train.py --shift -1', { standalone: true, shift: -1 }],
  ['torchrun --nproc_per_node 2 train.py', { nproc_per_node: 2 }],
  ['python train.py --config big.py', { config: 'big.py' }],
  ['python train.py --lr 1 | tee -a out.log', { lr: 1 }],
])('%s', (line, settings) => {
  expect(settingsOfCommand(line.split(' '))).toEqual(settings)
  expect(settingsOfCommand(['sh', '-c', line])).toEqual(settings)
})
