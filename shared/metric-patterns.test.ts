import { expect, test } from 'vitest'
import { faultOfPattern, patternOf } from './metric-patterns'

const LONG = 'model_layers_12_self_attn_q_proj_weight_grad_norm'
const KEYS = [LONG, 'val_loss', 'train/Loss', 'loss (rank 1)', 'acc', 'größe 😀', 'a-b.c']

test('nested repetitions are answered at once', () => {
  expect(KEYS.filter(patternOf('/(\\w+_?)+loss/'))).toEqual(['val_loss'])
  expect(KEYS.filter(patternOf('/^(?!train)(\\w+_?)+loss/'))).toEqual(['val_loss'])
  expect(KEYS.filter(patternOf('/^(?!x).*.*.*.*.*.*.*.*.*.*z$/'))).toEqual([])
})

test.each([
  /loss$/i,
  /^train\/.+/,
  /^loss( \(rank \d+\))?$/,
  /^[\w-.]+$/,
  /(?<part>ö)ß/,
  /^(?!.*loss).*$/,
  /^((?!val|\d+).)*$/,
  /(?<!val_)loss/,
  /(c)\1/,
  /^(?!val)(\w+\/)*loss$/i,
  new RegExp('\\acc'),
  /(?=.*norm)(_\d+)?[(+*)]*_self/,
  new RegExp(`^${'größe 😀'.replace(/[^\w ]/g, '\\$&')}$`),
])('%s means what it does in JavaScript', (native) => {
  const expected = KEYS.filter((key) => native.test(key))
  expect(expected).not.toEqual([])
  expect(KEYS.filter(patternOf(String(native)))).toEqual(expected)
})

test('a faulty expression says why', () => {
  expect(faultOfPattern('/(loss/')).toContain('Unterminated group')
})
