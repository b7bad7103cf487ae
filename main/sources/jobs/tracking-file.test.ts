import { expect, test } from 'vitest'
import { readTrackingFile } from './tracking-file'

test('ids stay as they are written, and the other keys become settings', () => {
  const yaml = `jobs:
  - { job_id: 4812, task: walk, seed: 1, optim: { lr: 3e-4 }, hf_token: swordfish }
  - { job_id: "4813", layers: [1, 2] }
  - { job_id: 4814_7 }
  - { job_id: 680000000000000000000e12 }`
  const entries = readTrackingFile(yaml, 'batch.yaml')
  expect([...entries.keys()]).toEqual(['4812', '4813', '4814_7', '680000000000000000000e12'])
  expect(entries.get('4812')).toEqual({
    task: 'walk',
    seed: 1,
    'optim.lr': 0.0003,
    hf_token: '[redacted]',
  })
  expect(entries.get('4813')).toEqual({ layers: '[1,2]' })
})

test('an entry may merge in defaults, and refer to itself', () => {
  const yaml = 'base: &base {lr: 1}\njobs:\n  - &job {job_id: 1, <<: *base, self: *job}'
  expect(readTrackingFile(yaml, 'b.yaml').get('1')).toEqual({ lr: 1, self: '*job' })
})

test.each([
  ['', 'has no list "jobs:"'],
  ['jobs: [', 'is not YAML'],
  ['jobs:\n  - job_id: 1\n  - task: walk', 'Entry 2 of b.yaml has no usable job_id.'],
  ['jobs:\n  - job_id: "--all"', 'Entry 1'],
])('%j is refused', (yaml, message) => {
  expect(() => readTrackingFile(yaml, 'b.yaml')).toThrow(message)
})
