import './welcome.css'
import { openAddRun, showRun } from '../add-run/add-run-store'
import { request } from '../api/bridge'
import { FormError } from '../ui/FormError'
import { useAction } from '../ui/hooks'
import { FoundStores } from './FoundStores'

export function Welcome() {
  const demo = useAction(async () => showRun(await request('runs.startDemo', {})))
  return (
    <div className="welcome">
      <header>
        <h1>Watch your training, as it is</h1>
        <p className="muted">
          Stepwatch reads what your trainer already prints or writes. There is no SDK and no
          account, and everything stays on this machine.
        </p>
      </header>
      <div className="welcome-ways">
        <section className="card">
          <h2>Start a command</h2>
          <p className="muted">It keeps running when you close Stepwatch.</p>
          <button className="button" onClick={() => openAddRun('command')}>
            Start a run…
          </button>
        </section>
        <section className="card">
          <h2>Open a log or a folder</h2>
          <p className="muted">
            Logs, tables, and the files of TensorBoard, W&amp;B or MLflow. You can also drop them
            here.
          </p>
          <button className="button" onClick={() => openAddRun('files')}>
            Open…
          </button>
        </section>
        <section className="card">
          <h2>See it at work</h2>
          <p className="muted">Trains a small neural network for about a minute.</p>
          <button className="button primary" disabled={demo.isBusy} onClick={demo.run}>
            Run the demo
          </button>
        </section>
      </div>
      <FormError error={demo.error} />
      <FoundStores />
      <section>
        <h2 className="caption">From a terminal</h2>
        <pre className="card">
          {'stepwatch run -- python train.py --lr 3e-4\nstepwatch add slurm-4812.out'}
        </pre>
      </section>
    </div>
  )
}
