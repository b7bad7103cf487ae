import { expect, test } from 'vitest'
import { settingsOfTree } from '../settings/tree'
import { redactAndCut, redactCommand, redactEnvironment, redactSetting } from './redaction'

const madeUpToken = `hf_${'x'.repeat(30)}`

test.each([
  ['--hub_token s3cret --lr 1', '--hub_token [redacted] --lr 1'],
  ['--wandb-api-key=s3cret', '--wandb-api-key=[redacted]'],
  ['env HF_TOKEN=s3cret python', 'env HF_TOKEN=[redacted] python'],
  ['db.password=s3cret', 'db.password=[redacted]'],
  [
    '--uri https://me:s3cret@host/x?api_key=s3cret&a=1',
    '--uri https://me:[redacted]@host/x?api_key=[redacted]&a=1',
  ],
  ['--opts WANDB.API_KEY s3cret SOLVER.LR 1', '--opts WANDB.API_KEY [redacted] SOLVER.LR 1'],
  ['--anthropic_key s3cret --db-pass s3cret', '--anthropic_key [redacted] --db-pass [redacted]'],
  ['--acme_key Zq70x9Kp3 PGPASSWORD=abc', '--acme_key [redacted] PGPASSWORD=[redacted]'],
  ['--db postgres://u:a/b@db/x', '--db postgres://u:[redacted]@db/x'],
  ['--db redis://:p@ss@db:6379/0', '--db redis://:[redacted]@db:6379/0'],
  ['+secrets.openai=abc', '+secrets.openai=[redacted]'],
  [`wandb login ${'0a'.repeat(20)}`, 'wandb login [redacted]'],
  ['curl -u me:s3cret host', 'curl -u me:[redacted] host'],
  ['docker login -u me -p s3cret host', 'docker login -u me -p [redacted] host'],
  [`login ${madeUpToken}`, 'login [redacted]'],
  [
    '--pad_token x --max_tokens 5 --tokenizer gpt2 --text_key body',
    '--pad_token x --max_tokens 5 --tokenizer gpt2 --text_key body',
  ],
])('%s', (command, expected) => {
  expect(redactCommand(command.split(' ')).join(' ')).toBe(expected)
  expect(redactCommand(['sh', '-c', command])[2]).toBe(expected)
})

test.each([
  [
    'train --hub_token \\\n    s3cret \\\n    --lr 1',
    'train --hub_token \\\n    [redacted] \\\n    --lr 1',
  ],
  ['curl -H "X-Api-Key: s3cret" host', 'curl -H "X-Api-Key: [redacted]" host'],
  ['Authorization: Basic s3cret', 'Authorization: Basic [redacted]'],
  ['{api_key: s3cret, lr: 1}', '{api_key: [redacted], lr: 1}'],
  ['{api_keys: [one, two], lr: 1}', '{api_keys: [redacted], lr: 1}'],
  [String.raw`"{\"api_key\": \"s3cret\"}"`, String.raw`"{\"api_key\": [redacted]}"`],
  ['train --api_keys one,two three --lr 1', 'train --api_keys [redacted] --lr 1'],
  ['train --hftoken s3cret --key s3cret', 'train --hftoken [redacted] --key [redacted]'],
  ['train --use_auth_token s3cret', 'train --use_auth_token [redacted]'],
  ['https://s3cret@host/repo', 'https://[redacted]@host/repo'],
  ['https://x-access-token:s3cret@host/repo', 'https://x-access-token:[redacted]@host/repo'],
  ['https://host/a?sv=1&sig=s3cret%3D&se=2', 'https://host/a?sv=1&sig=[redacted]&se=2'],
  ['https://host/a?X-Amz-Signature=s3cret', 'https://host/a?X-Amz-Signature=[redacted]'],
])('a secret goes from %j', (text, expected) => {
  expect(redactCommand([text])).toEqual([expected])
})

test('a secret goes wherever its text is cut', () => {
  const text = `--db postgres://u:${'Z'.repeat(30)}@db/x hf_${'Z'.repeat(30)} end`
  for (let length = 0; length <= text.length; length++)
    expect(redactAndCut(text, length)).toBe(
      '--db postgres://u:[redacted]@db/x [redacted] end'.slice(0, length),
    )
})

test('every value of a list of keys goes', () => {
  const words = redactCommand('--api_keys one two -v --data three'.split(' '))
  expect(words.join(' ')).toBe('--api_keys [redacted] [redacted] -v --data three')
})

test.each([
  '--max_new_token 12 --num_token 5 --max_new_token=12',
  '--key loss --key eval/top1 --keys loss lr',
  '--use_auth_token True --use_auth_token=False',
  '--use_auth_token \\\n --lr 1',
  'ssh://git@host/repo http://auth:8080/a?to=me@host',
  "KeyError: 'loss'",
  'env -u HF_TOKEN python --forward_pass fused --num_pass 2 --model_key ResNet50V2',
  'cost per token: cheap. The secret: patience',
])('%j stays visible', (command) => {
  expect(redactCommand([command])).toEqual([command])
  const words = command.replace('\\\n ', '').split(' ')
  expect(redactCommand(words)).toEqual(words)
})

test('a quoted secret goes whole, also from inside JSON', () => {
  expect(redactCommand([`run --password "two words" --cfg '{"api_key": "k", "a": 1}'`])).toEqual([
    `run --password [redacted] --cfg '{"api_key": [redacted], "a": 1}'`,
  ])
})

test('the environment keeps its names and its harmless values', () => {
  expect(
    redactEnvironment({
      AWS_SECRET_ACCESS_KEY: 'a',
      MY_KEY: 'b',
      OTHER: madeUpToken,
      CUDA_VISIBLE_DEVICES: '0',
    }),
  ).toEqual({
    AWS_SECRET_ACCESS_KEY: '[redacted]',
    MY_KEY: '[redacted]',
    OTHER: '[redacted]',
    CUDA_VISIBLE_DEVICES: '0',
  })
})

test('a config keeps its settings, and nothing of what it holds as secrets', () => {
  const tree = {
    secrets: { openai: 'abc', nested: { deeper: ['abc'] } },
    credentials: { s3: 'abc', timeout: 30, enabled: true },
    token: { pooling: 'mean' },
    argv: ['--hub_token', 'abc', '--lr', '1'],
    env: [{ name: 'HF_TOKEN', value: 'abc' }],
    deploy: '-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----',
  }
  const kept = [...settingsOfTree(tree)].map(([name, value]) => [name, redactSetting(name, value)])
  expect(Object.fromEntries(kept)).toEqual({
    'secrets.openai': '[redacted]',
    'secrets.nested.deeper': '[redacted]',
    'credentials.s3': '[redacted]',
    'credentials.timeout': 30,
    'credentials.enabled': true,
    'token.pooling': 'mean',
    argv: '["--hub_token",[redacted],"--lr","1"]',
    'env.0.name': 'HF_TOKEN',
    'env.0.value': '[redacted]',
    deploy: '-----BEGIN RSA PRIVATE KEY-----[redacted]-----END RSA PRIVATE KEY-----',
  })
})
