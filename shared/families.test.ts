import { expect, test } from 'vitest'
import { describeOutliers, familiesOf, memberNames } from './families'

const four = (keyOf) => [0, 1, 2, 10].map(keyOf)
const patternsOf = (keys) =>
  familiesOf(keys.map((key) => ({ key }))).map(
    ({ pattern, members }) => `${pattern} ${members.length}`,
  )

test.each([
  [
    [...four((at) => `norm/layers.${at}.q`), ...four((at) => `norm/layers.${at}.k`)],
    ['norm/layers.*.q 4', 'norm/layers.*.k 4'],
  ],
  [['iou/cat', 'iou/dog', 'iou/car', 'iou/sky', 'iou/mean'], ['iou/* 4']],
  [
    ['format', 'length', 'correct', 'tags'].flatMap((term) => [
      `rewards/${term}/mean`,
      `rewards/${term}/std`,
    ]),
    ['rewards/*/mean 4', 'rewards/*/std 4'],
  ],
  [['train/loss', 'train/acc', 'train/lr', 'train/f1', 'train/epoch'], []],
  [['loss/train', 'loss/val', 'loss/test', 'loss/dev'], []],
  [['time/p50', 'time/p90', 'time/p95', 'time/p99'], []],
  [[1, 3, 5, 10].flatMap((k) => [`acc${k}`, `acc_top${k}`, `recall@${k}`]), []],
  [['chosen', 'rejected', 'margins', 'accuracies'].map((name) => `rewards/${name}`), []],
  [
    ['cat', 'dog', 'car', 'sky'].flatMap((name) => [`val/acc_${name}`, `IoU.${name}`]),
    ['val/acc_* 4', 'IoU.* 4'],
  ],
  [['mean', 'std', 'min', 'max'].map((name) => `reward_${name}`), []],
])('%j', (keys, expected) => {
  expect(patternsOf(keys)).toEqual(expected)
})

test('members are named by what differs', () => {
  expect(memberNames(['model.layers.1.norm', 'model.layers.12.norm'])).toEqual([
    'layers.1',
    'layers.12',
  ])
  expect(memberNames(['iou/cat', 'iou/dog'])).toEqual(['cat', 'dog'])
})

test('outliers are those that are NaN, end far off or spike, and a steady rise has none', () => {
  const members = Array.from({ length: 30 }, (_, at) => ({
    key: `n/l${at}`,
    last: 1 + at / 10,
    max: 2 + at / 10,
  }))
  expect(describeOutliers(members)).toBeNull()
  members[3].last = 1e-6
  members[7].max = 80
  members[9].last = 'NaN'
  expect(describeOutliers(members)).toBe('l9 is NaN, l3 ends at 1e-6, l7 peaks at 80')
})
