import { expect, test } from 'vitest'
import { maskBytes, maskData, maskText } from './masking'

const madeUpToken = `hf_${'x'.repeat(30)}`

test.each([
  ['login <>', madeUpToken],
  ['\x1b[32m<>\x1b[0m', madeUpToken],
  ['\x1b[1mHF_TOKEN\x1b[0m=\x1b[32m<>\x1b[0m done', 's3cret'],
  ["é {'loss': 0.5, 'hub_token': '<>', 'lr': 1}", 's3cret'],
  ['api_key = "<>"', 's3cret'],
  ['train --hub_token \\\n  <> --lr 1', 's3cret'],
  ['wandb: API key: <>', '0a1b'.repeat(10)],
  ['Authorization: Bearer <>', 'abc.def-123456'],
  ['https://me:<>@host/x', 's3cret'],
  ['password=<>', '123456'],
  ["Command '['false', '--hub_token', '<>', '--lr']' returned non-zero exit status 1", 's3cret'],
  ['[\n  "--hub_token",\n  "<>"\n]', 's3cret'],
  ['args:\n- --hub_token\n- <>\n- --lr', 's3cret'],
  ["opts=['WANDB.API_KEY', '<>']", 's3cret'],
  ["['wandb', 'login', '<>']", '0a1b'.repeat(10)],
  ["{'secrets': {'openai': '<>', 'retries': 3}, 'name': 'gpt'}", 's3cret'],
  ['credentials:\n  s3: <>\n  timeout: 30\nname: gpt', 's3cret'],
  ['401: invalid token <> for this repository', 'Zq70x9Kp3Lm7'],
  ['wrong password: <>', 'hunter'],
  ['curl -s -u me:<> host', 's3cret'],
  ["Command '['curl', '-s', '-u', 'me:<>', 'host']' returned", 's3cret'],
  ['["curl","--user","me:<>"]', 's3cret'],
  ['curl -su me:<> host', 's3cret'],
  ['curl host \\\n  --user=me:<>', 's3cret'],
  ["[b'false', b'--hub_token', b'<>', b'--lr']", 's3cret'],
  ["[b'wandb', b'login', b'<>']", '0a1b'.repeat(10)],
  ["{b'api_key': b'<>'}", 's3cret'],
  ["Namespace(password=b'<>')", 's3cret'],
  ['+ docker login -u a -p <> ghcr.io', 's3cret'],
  ["['podman', 'login', '-p', '<>', 'ghcr.io']", 'two words'],
  ['sshpass -p <> ssh -p 22 host', 's3cret'],
  ['mysql -u me -p<> db', 's3cret'],
  ['  hub_token ....................... <>\n  lr ...... 1', 's3cret'],
  ['[default0]:  db_password ........ <>', 'two words'],
  ['| api_key | <> |', 's3cret'],
  ['|api_key|<>|', 's3cret'],
  ['│ wandb_api_key   │ <>      │', 's3cret'],
  ['┃ hub token ┃ str ┃ <> ┃', 's3cret'],
  ['hub_token          :          <>', 's3cret'],
  ["env=[{'name': 'HF_TOKEN', 'value': '<>'}, {'name': 'A', 'value': 'b'}]", 's3cret'],
  ['{"Name":"HF_TOKEN","Value":"<>"}', 's3cret'],
  ['- name: HF_TOKEN\n  value: <>', 's3cret'],
  ["EnvVar(name='HF_TOKEN', value='<>')", 's3cret'],
  ['https://aws:<>@host/simple', 'a1'.repeat(700)],
  ['POST https://hooks.slack.com/services/<> failed', 'T000/B000/abcdef'],
  ['-----BEGIN EC PRIVATE KEY-----\n<>\n-----END EC PRIVATE KEY-----\nstep 1', 'MHcCAQEE'],
  ['-----BEGIN PRIVATE KEY-----\n<>\nstep 1 loss 2', 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASC'],
])('hides the secret in %j', (line, secret) => {
  const printed = line.replace('<>', secret)
  const masked = line.replace('<>', '*'.repeat(secret.length))
  expect(maskText(printed)).toBe(masked)
  expect(maskBytes(Buffer.from(printed)).toString()).toBe(masked)
})

test.each([
  'step 1 tokens=123 tokens/s: 4,500 ms/token: 12.5 loss_per_token=nan token=5',
  '{"key": "Loss/Train", "value": 0.5, "pad_token": "<pad>", "use_auth_token": true}',
  'hub_token=None, forward pass: done',
  'cost per token: cheap.',
  'Checking the token ... done',
  '  hub_token ........ None\n  pad_token ........ <pad>\n  tokenizer_type ... GPT2',
  'step 5 | 12.5 ms/token | loss 2.3 |\n| Key | Value |\n| token | 5 |\n| api_key |  |',
  'docker run -p 80:80 image; docker login -u me; ssh -p 22 host; mysql -p db',
  "[b'--use_auth_token', b'--lr'] train --use_auth_token\nstep 1",
  'Each token: a word. The key: Patience! HF_TOKEN is not set',
  "['--use_auth_token', '--lr', '1'] tokenizer:\n  pad_token: <pad>\n  name: gpt2",
])('leaves %j', (line) => expect(maskText(line)).toBe(line))

test('a secret of several bytes per character keeps its length in bytes', () => {
  expect(maskBytes(Buffer.from('password=voilà1 ok')).toString()).toBe('password=******* ok')
})

test('a list is masked as a command, and as lines', () => {
  expect(maskData(['--db-pass', 'two words', '--lr'])).toEqual(['--db-pass', '*********', '--lr'])
  expect(maskData(['secrets:', '  a: bc', 'lr: 1'])).toEqual(['secrets:', '  a: **', 'lr: 1'])
})

test('data is masked at any depth', () => {
  expect(maskData({ later: [{ api_key: 'abc', line: madeUpToken, count: 1 }] })).toEqual({
    later: [{ api_key: '***', line: '*'.repeat(33), count: 1 }],
  })
})
