import { appendFileSync, renameSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { stepLines, Workspace } from '../../testing/workspace'

test.each([1, 2, 3, 4, 5, 6])(
  'a rotation just before read %i of a new follower loses no line',
  async (turn) => {
    const workspace = new Workspace()
    const path = workspace.write('train.log', stepLines(1, 100))
    const { id } = await workspace.add(path)
    workspace.restart()
    appendFileSync(path, stepLines(101, 150))

    let reads = 0
    const rotate = () => {
      renameSync(path, `${path}.1`)
      writeFileSync(path, stepLines(151, 160))
    }
    const { local } = workspace.monitor.parts.hosts
    const read = local.read.bind(local)
    local.read = (file, ...range) => {
      if (file === path && ++reads === turn) rotate()
      return read(file, ...range)
    }
    await workspace.monitor.catchUp(id)
    local.read = read
    if (reads < turn) rotate()
    await workspace.monitor.catchUp(id)
    expect(workspace.logText(await workspace.run(id))).toBe(stepLines(1, 160))
  },
)
