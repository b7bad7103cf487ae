import { createHash } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '../../e2e/support/stepwatch'
import { SEED } from './plan'

/** A busy machine may hold up any write for a moment. A monitor in the way would hold it far longer. */
const LONGEST_WRITE_MS = 3000

/** The test's side of trainer.cjs. */
export class Trainer {
  /** What `stepwatch add` takes to read its output on this machine. */
  path
  private log
  private readonly stem

  constructor(
    private readonly stepwatch,
    readonly name,
    private readonly options = [],
  ) {
    this.stem = stepwatch.path(name)
  }

  /** Starts it through `stepwatch run`. */
  async launch(...words) {
    const options = ['--detach', '--json', '--name', this.name, ...words]
    const { stdout, stderr } = await this.stepwatch.run([
      'run',
      ...options,
      '--',
      ...this.command(),
    ])
    expect(stderr).toBe('')
    this.path = JSON.parse(stdout).source.path
    this.log = join(this.path, 'output.log')
    return this
  }

  /** Starts it without Stepwatch, writing a log of its own. */
  async logTo(name) {
    this.log = this.path = this.stepwatch.write(name, '')
    const [program, ...words] = this.command()
    this.stepwatch.launch(program, [...words, '--log', this.log])
    await expect.poll(() => readFileSync(this.log, 'utf8')).toContain('step 2 ')
    return this
  }

  /** Lets it end, checks that nothing disturbed it, and returns its report. */
  async finish() {
    writeFileSync(`${this.stem}.stop`, '')
    await expect.poll(() => existsSync(`${this.stem}.json`), { intervals: [50] }).toBe(true)
    const report = JSON.parse(readFileSync(`${this.stem}.json`, 'utf8'))
    expect(report.disturbances).toEqual([])
    expect(report.longestWriteMs).toBeLessThan(LONGEST_WRITE_MS)
    return report
  }

  /** As `finish`, and its log must hold the very bytes that it printed. */
  async finishWithWholeLog() {
    const report = await this.finish()
    const hashOfLog = () => createHash('sha256').update(readFileSync(this.log)).digest('hex')
    await expect.poll(hashOfLog).toBe(report.hash)
    return report
  }

  private command() {
    const script = join(__dirname, 'trainer.cjs')
    return [process.execPath, script, this.stem, `${SEED} ${this.name}`, ...this.options]
  }
}
