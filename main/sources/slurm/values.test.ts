import { expect, test } from 'vitest'
import { expandPattern, jobOfLogName } from './log-names'
import { exitStatusOf, gpuFacts, secondsOf, unfold } from './values'

test('durations, exit codes and folded arrays', () => {
  expect(['5:07', '1:00:00', '2-00:00:01', 'UNLIMITED', 'Partition_Limit'].map(secondsOf)).toEqual([
    307,
    3600,
    172_801,
    null,
    null,
  ])
  expect(['768', '9', '3:0', '0:15', '0:125', '253'].map(exitStatusOf)).toEqual([
    3,
    137,
    3,
    143,
    null,
    null,
  ])
  expect(unfold('7_[5-9:2,12%2]')).toEqual(['7_5', '7_7', '7_9', '7_12'])
})

test.each([
  ['cpu=8,gres/gpu=4,gres/gpu:h100=4,gres/gpumem=80G', 1, { gpus: 4, gpu: 'h100' }],
  ['gpu:2', 3, { gpus: 6 }],
  ['gres:gpu:a100:2', 2, { gpus: 4, gpu: 'a100' }],
  ['gres/gpu:2080ti', 1, { gpus: 1, gpu: '2080ti' }],
  ['gres/gpu:a100=1,gres/gpu:v100=2', 1, { gpus: 3 }],
  ['cpu=8', 1, {}],
])('the GPUs of %s', (resources, times, facts) => {
  expect(gpuFacts([[resources, times]])).toEqual(facts)
})

test.each([
  ['12_13', '%x/%u-%A_%3a-%b-%j-%r%%.out', '/work/a%j/me-12_013-3-20-1%.out'],
  ['20', '/logs/%A-%a-%12j-%n%t', '/logs/20-4294967294-0000000020-00'],
  ['20', '../%N/%s.%q', '/n1/batch.%q'],
  ['20', 'a\\%j', '/work/a%j'],
  ['20', 'a\\\\%j', '/work/a\\%j'],
])('job %s writes %s', (id, pattern, path) => {
  const output = { number: '20', user: 'me', workDir: '/work', batchHost: 'n1.site' }
  expect(expandPattern(pattern, { id, name: 'a%j', restarts: 1, output })).toBe(path)
})

test('a log is not taken for that of a job whose id is part of its name', () => {
  const names = ['slurm-7.out', 'a_7_2.err', 'a.o7', 'slurm-17.out', 'slurm-3_7.out', 'lr-7.log']
  expect(names.map((name) => jobOfLogName(name, '7'))).toEqual(['7', '7_2', '7', null, null, null])
})
