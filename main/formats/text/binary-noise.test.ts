import { expect, test } from 'vitest'
import { read, stepLines } from '../../testing/workspace'

const latin1 = (text) => Buffer.from(text, 'latin1')

test('numbers in binary data are not read, and a line that follows it is', async () => {
  const noise = '\xff\x02 step 9 loss 7 \xfe\x91\n\xc3\x14\xff\x03'
  const run = await read(latin1(stepLines(1, 2) + noise + stepLines(3, 4)))
  expect(run.points('loss').map(([step]) => step)).toEqual([1, 2, 3, 4])
})

test('a log in another encoding is not binary data', async () => {
  const run = await read(latin1('step 1 loss 2 (d\xe9but)\nstep 2 loss 1 (r\xe9p\xe9t\xe9)\n'))
  expect(run.points('loss')).toHaveLength(2)
})
