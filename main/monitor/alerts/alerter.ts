import type { PushedEvent } from '@shared/contract'
import type { Catalog } from '../../catalog/catalog'
import { AlertEvaluator, type EvaluatorOptions, type RunReader } from './alert-evaluator'
import type { Outbox } from './outbox'

/** Raises alerts, and passes on those of every process to this one's screens and webhooks. */
export class Alerter {
  private readonly evaluator: AlertEvaluator
  private passedOn: number

  constructor(
    private readonly catalog: Catalog,
    reader: RunReader,
    private readonly outbox: Outbox,
    private readonly emit: (event: PushedEvent) => void,
    options: EvaluatorOptions,
  ) {
    this.evaluator = new AlertEvaluator(catalog, reader, {
      ...options,
      onRaise: (alert) => outbox.add(alert),
    })
    this.passedOn = catalog.alerts.lastId()
  }

  async tick(now: number): Promise<void> {
    try {
      await this.evaluator.tick(now)
    } finally {
      this.passOn()
    }
  }

  private passOn(): void {
    for (const alert of this.catalog.alerts.after(this.passedOn)) {
      this.passedOn = alert.id
      this.emit({ type: 'alert', alert })
      this.outbox.add(alert)
    }
  }
}
