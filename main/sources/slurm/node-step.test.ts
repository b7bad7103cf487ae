import { expect, test } from 'vitest'
import { countNodes, objectionTo, onEachNode } from './node-step'

test.each([
  ['n1', 1],
  ['gpu[01-04,07],big1', 6],
  ['rack[1-2]-n[1-3],x[8,9]', 8],
])('%s names %i nodes', (list, count) => expect(countNodes(list)).toBe(count))

test.each([
  ['slurm 20.11.9', false],
  ['slurm-wlm 21.08.5', false],
  ['', false],
  ['Welcome to cluster 25.1\nslurm 21.08.8-2', false],
  ['slurm-wlm 22.05.8', true],
  ['slurm 23.02.7', true],
])('a step is safe on %j: %s', (version, isSafe) => {
  expect(objectionTo(version) === null).toBe(isSafe)
})

test.each([
  [2, { per: 'task', tasks: 5 }, '--ntasks=5'],
  [2, { per: 'job', gpus: 8 }, '--ntasks=2 --gpus-per-node=4'],
  [2, { per: 'job', gpus: 5 }, '--ntasks=2'],
  [1, { per: 'job', gpus: 4 }, '--ntasks=1'],
  [2, undefined, '--ntasks=2'],
])('on %i nodes with %j, the step asks for %s', (nodes, request, expected) => {
  const words = onEachNode('7', nodes, request, []).filter((word) => /^--(ntasks=|gpus)/.test(word))
  expect(words.join(' ')).toBe(expected)
})
