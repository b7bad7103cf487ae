// The entry point of a wrapper that outlives the app. It takes its job from stdin, and says on
// stdout when the command has started. It ends once the last process of the run has closed its output.
import { json } from 'node:stream/consumers'
import { wrap, type WrappedRun } from './wrap'

process.stdout.on('error', () => {})
void json(process.stdin).then((job) =>
  wrap(job as WrappedRun, {
    mode: 'detached',
    onStart: () => process.stdout.write('started\n'),
    onWarning: () => {},
    onOutputError: () => {},
  }),
)
