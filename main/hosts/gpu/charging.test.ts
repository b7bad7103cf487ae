import { execFileSync } from 'node:child_process'
import { describe, expect, test } from 'vitest'
import { sampleOfReading } from '../../formats/system/gpu-attribution'
import { parseReading } from '../../formats/system/gpu-reading'
import { SAMPLING_FUNCTIONS } from './scripts'

const row = (index, name = 'NVIDIA H100 80GB HBM3', memory = '19818, 81559') =>
  `gpu ${index}, GPU-${index}f, 100, ${memory}, 631.95, 54, 1980, 1980, 0x0000000000000004, [N/A], ${name}`
const PAIR = [row(0), row(1)]
const MIXED = [row(0), row(1, 'NVIDIA L40S')]
const RUN_PID = 70

const inNode = (text) => parseReading(`${text}\npids ${RUN_PID}`)
function throughShell(text) {
  const script = `${SAMPLING_FUNCTIONS}\nsw_lines_about ${RUN_PID}`
  return parseReading(JSON.parse(`"${execFileSync('sh', ['-c', script], { input: text })}"`))
}

describe.each(process.platform === 'win32' ? [inNode] : [inNode, throughShell])('%o', (read) => {
  test.each([
    ['by pid', [...PAIR, 'app GPU-0f, 7, x', 'app GPU-1f, 70, a "b", c\\d'], ['1'], null],
    ['not by its variable on a bare host', [...PAIR, 'app GPU-1f, 9, x', 'visible 1'], [], null],
    [
      'by pid in a container',
      [...PAIR, 'container', 'app GPU-0f, 70, x', 'visible 1'],
      ['0'],
      null,
    ],
    [
      "not with a neighbour's GPU in a container",
      [row(0), 'container', 'app GPU-0f, 9, x', 'owner 9 ann'],
      [],
      null,
    ],
    [
      'by its variable among foreign pids',
      [...PAIR, 'container', 'app GPU-1f, 9, x', 'visible 1'],
      ['1'],
      /may use/,
    ],
    ["with a container's only GPU", [row(0), 'container'], ['0'], /may use/],
    ['with none if its variable is empty', [row(0), 'container', 'visible '], [], null],
    ['with none of several without its variable', [...PAIR, 'container'], [], /Name the run's/],
    ['not by index among several models', [...MIXED, 'container', 'visible 1'], [], /by UUID/],
    ['by UUID among several models', [...MIXED, 'container', 'visible GPU-1'], ['1'], /may use/],
    [
      'with a GB10',
      [row(0, 'NVIDIA GB10', '[N/A], [N/A]'), 'app GPU-0f, 70, x'],
      ['0'],
      /GB10 does not report its memory/,
    ],
  ])('a run is charged %s', (_, lines, ids, note) => {
    const { gpus, gpuNote } = sampleOfReading(read(['status 0', ...lines].join('\n')))
    expect(gpus.map(({ id }) => id)).toEqual(ids)
    expect(gpuNote).toEqual(note && expect.stringMatching(note))
  })
})

test.each([
  '[N/A]',
  'N/A',
  '[Not Supported]',
  '[Insufficient Permissions]',
  '[Function Not Found]',
  '',
])('"%s" is missing, not zero', (word) => {
  const [gpu] = parseReading(row(0, 'NVIDIA L40S', `${word}, 46068`)).gpus
  expect(gpu).toMatchObject({ memory: null, memoryTotal: 46068 * 2 ** 20, smActive: null })
})
