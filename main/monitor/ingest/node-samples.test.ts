import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { SAMPLING_FUNCTIONS } from '../../hosts/gpu/scripts'
import { Workspace } from '../../testing/workspace'

const WORKING = `status 0
gpu 0, GPU-0f, 9, 1235, 46068, 110.23, 40, 2520, 2520, [N/A], [N/A], NVIDIA L40S
app GPU-0f, $$, python`
const BROKEN = 'status 18\ngpu Failed to initialize NVML: Driver/library version mismatch'

function sampleOn(node, reading) {
  const script = `sw_gpu_reading() { echo "${reading}"; }; sw_node=${node}; sw_sample $$`
  return execFileSync('sh', ['-c', `${SAMPLING_FUNCTIONS}\n${script}`], { encoding: 'utf8' })
}

test.skipIf(process.platform === 'win32')(
  "several nodes keep their series apart, and one's trouble stays in sight",
  async () => {
    const workspace = new Workspace()
    const manifest = { stepwatch: 1, id: 'abc', name: 'job', command: ['x'], tags: [], facts: {} }
    workspace.write('job/run.json', JSON.stringify({ ...manifest, env: {}, startedAt: Date.now() }))
    workspace.write('job/output.log', '')
    const samples = [sampleOn('a', WORKING), sampleOn('b', BROKEN), sampleOn('c', WORKING)]
    workspace.write('job/samples.jsonl', samples.join(''))

    const { system, gpuNote } = await workspace.add(workspace.path('job'))
    const keys = system.map(({ key }) => key)
    expect(keys.filter((key) => key.endsWith('busy'))).toEqual(['gpu/a:0/busy', 'gpu/c:0/busy'])
    expect(keys.filter((key) => key.startsWith('system/'))).toEqual(
      ['a', 'b', 'c'].map((node) => `system/${node}/memory`),
    )
    expect(gpuNote).toMatch(/^b: nvidia-smi says: .*version mismatch$/)
  },
)
