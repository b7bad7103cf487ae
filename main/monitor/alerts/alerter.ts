import type { PushedEvent } from '@shared/contract'
import { messageOf } from '@shared/errors'
import type { Catalog } from '../../catalog/catalog'
import { AlertEvaluator, type RunReader } from './alert-evaluator'
import type { Webhooks } from './webhooks'

/** Raises alerts, and passes on those of every process to this one's screens and webhooks. */
export class Alerter {
  private readonly evaluator: AlertEvaluator
  private passedOn: number

  constructor(
    private readonly catalog: Catalog,
    reader: RunReader,
    private readonly webhooks: Webhooks,
    private readonly emit: (event: PushedEvent) => void,
  ) {
    this.evaluator = new AlertEvaluator(catalog, reader)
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
      this.webhooks
        .send(alert)
        .catch((error: unknown) => this.emit({ type: 'warning', text: messageOf(error) }))
    }
  }
}
