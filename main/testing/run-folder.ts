const START = Date.UTC(2030, 0, 1)

/**
 * Writes the run folder of a run that has ended. `lines` are `[seconds from the start, text]`, and
 * `gpus` gives the GPUs' readings at a second.
 */
export function writeRunFolder(
  workspace,
  { lines, seconds, status = 0, facts = {}, gpus = undefined },
) {
  const manifest = { stepwatch: 1, id: 'abc123', name: 'made', tags: [], facts, startedAt: START }
  const launch = {
    command: ['python', 'train.py'],
    cwd: '/work',
    hostname: 'box',
    env: {},
    git: null,
  }
  let offset = 0
  const marks = lines.map(([time, text]) => {
    const mark = `${offset} ${START + Math.round(time * 1000)}\n`
    offset += Buffer.byteLength(text) + 1
    return mark
  })
  const samples = Array.from({ length: gpus ? seconds : 0 }, (_, second) =>
    JSON.stringify({ t: START + second * 1000, gpus: gpus(second) }),
  )
  const exit = { status, signal: null, time: START + seconds * 1000, problem: null, lostBytes: 0 }
  const files = {
    'run.json': JSON.stringify({ ...manifest, ...launch }),
    'output.log': lines.map(([, text]) => `${text}\n`).join(''),
    marks: marks.join(''),
    'samples.jsonl': samples.map((sample) => `${sample}\n`).join(''),
    'exit.json': JSON.stringify(exit),
  }
  for (const [name, contents] of Object.entries(files)) workspace.write(`made/${name}`, contents)
  return workspace.path('made')
}
