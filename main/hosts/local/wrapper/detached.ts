// The entry point of a wrapper that outlives the app. It takes its job from stdin, and says on
// stdout when the command has started. It ends once the last process of the run has closed its output.
import { json } from 'node:stream/consumers'
import { homeAt } from '../home'
import { startWatcherForWebhooks } from '../watcher-process'
import { wrap, type WrappedRun } from './wrap'

async function main(): Promise<void> {
  const job = (await json(process.stdin)) as WrappedRun
  await wrap(job, {
    mode: 'detached',
    onStart: () => process.stdout.write('started\n'),
    onNews: () => {},
    onWarning: () => {},
    onOutputError: () => {},
  })
  // The one that was started with the run may have been killed since.
  startWatcherForWebhooks(homeAt(job.home))
}

process.stdout.on('error', () => {})
void main()
