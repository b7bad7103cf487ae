import { expect, test } from 'vitest'
import { read } from '../../testing/workspace'

const CLEAN = 'step,loss\n500,2.5\n1000,-1.25\n'

test.each([
  ['clean', CLEAN],
  ['a byte order mark and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['tabs', CLEAN.replaceAll(',', '\t')],
  ['semicolons and decimal commas', 'step;loss\n500;2,5\n1.000;-1,25\n'],
  ['a separator hint', 'sep=;\nstep;loss\n500;2,5\n1000;-1,25\n'],
  ['quotes and grouped thousands', '"step","loss"\n"500","2.5"\n"1,000","-1.25"\n'],
  ['a title and blank rows', 'My run,\n,\nstep,loss\n\n500,2.5\n,\n1000,-1.25\n'],
  ['padded cells', ' STEP ,  loss\n  500,   2.5\n 1000, -1.25\n'],
  ['a repeated header', 'step,loss\n500,2.5\nstep,loss\n1000,-1.25\n'],
  ['a note over two lines', 'step,note,loss\n500,"a\nb",2.5\n1000,,-1.25\n'],
  ['quotes after padding', '"step", "loss"\n500, "2.5"\n1000, "-1.25"\n'],
  [
    'doubled quotes and a delimiter in a cell',
    'step,note,loss\n500,"a ""b"", c",2.5\n1000,,-1.25\n',
  ],
  ['a quote inside a cell', 'step,note,loss\n500,5" disk,2.5\n1000,"x",-1.25\n'],
  ['other delimiters in quoted names', '"step";"a,b,c,d";"loss"\n500;;2,5\n1000;;-1,25\n'],
  ['a negative in brackets', 'step,loss\n500,2.5\n1000,(1.25)\n'],
  ['a trailing minus', 'step,loss\n500,2.5\n1000,1.25-\n'],
  ['full-width digits', 'step,loss\n500,２.５\n1000,-1.25\n'],
  ['no last newline', CLEAN.trimEnd()],
])('%s', async (_name, contents) => {
  const run = await read(contents, 'metrics.csv')
  expect(run.points('loss')).toEqual([
    [500, 2.5],
    [1000, -1.25],
  ])
  expect(run.warnings).toEqual([])
})

test('an empty cell is no point, and NaN is one', async () => {
  const run = await read('step,loss,val_loss\n1,0.5,\n2,nan,0.7\n3,0.3,n/a\n', 'metrics.csv')
  expect(run.points('val_loss')).toEqual([[2, 0.7]])
  expect(run.points('loss')).toEqual([
    [1, 0.5],
    [2, 'NaN'],
    [3, 0.3],
  ])
})

test.each([
  ['step,loss\n1,#DIV/0!\n2,0.5\n', '"#DIV/0!" under loss'],
  ['step,loss\n1,0,75\n2,0.5\n', "more cells than the header's 2"],
  ['step,loss\n2,0.5\n3,"0.4\n4,0.3\n', 'a quote that is never closed'],
  ['step,loss\nMean,0.75\n2,0.5\n', 'no step or epoch'],
])('what is skipped is named: %j', async (contents, cause) => {
  const run = await read(contents, 'metrics.csv')
  expect(run.points('loss')).toEqual([[2, 0.5]])
  expect(run.warnings.join()).toContain(cause)
})

test.each([
  ['monitor.csv', '#{"t_start": 1}\nr,l,t\n2.5,21,0.1\n', ['episode length', 'episode reward']],
  ['export.csv', 'Step,a - loss,a - loss__MIN,a - loss__MAX\n1,2,2,2\n', ['a - loss']],
  ['long.csv', 'epoch,split,loss\n1,train,0.9\n1,val,0.8\n', ['eval/loss', 'loss']],
  ['log.txt', 'LR\tTrain Loss\tValid Loss\t\n0.1\t2\t3\t\n', ['LR', 'Train Loss', 'Valid Loss']],
])('the series of %s', async (name, contents, keys) => {
  expect((await read(contents, name)).keys).toEqual(keys)
})

test('a table without a header says so', async () => {
  expect((await read('1,0.5\n2,0.4\n', 'metrics.csv')).warnings.join()).toContain('No header row')
})
