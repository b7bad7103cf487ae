import { execFileSync } from 'node:child_process'
import { events, lossOf } from '../../main/testing/jobs'
import { untilFile } from './stepwatch'

/** A trainer that prints nothing, and logs `count` steps as a SummaryWriter would. It ends at the file `go`. */
export function silentTrainer(stepwatch, count) {
  const bytes = stepwatch.write(`.bytes-${count}`, events(1, count, lossOf(count)))
  const name = 'runs/events.out.tfevents.$(date +%s).$(uname -n).$$.0'
  return `mkdir -p runs; cat ${bytes} >"${name}"; ${untilFile('go')}`
}

/** Makes the test's folder a repository with these files, and returns how to run git in it. */
export function repositoryWith(stepwatch, files) {
  const git = (...words) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...words], {
      cwd: stepwatch.folder,
      encoding: 'utf8',
    })
  for (const [name, contents] of Object.entries(files)) stepwatch.write(name, contents)
  git('init', '-q')
  git('add', ...Object.keys(files))
  git('commit', '-qm', 'Begin')
  return git
}
