import type { Handlers, RequestName } from '@shared/contract'
import type { QueryName } from '@shared/requests'
import { Catalog } from '../../catalog/catalog'
import { queryHandlers } from '../handlers/queries'
import type { Responder } from './dispatch'

/** Answers queries from a connection of its own, which a writer does not block. */
export class QueryResponder implements Responder {
  private catalog: Catalog | undefined
  private handlers: Pick<Handlers, QueryName> | undefined

  constructor(readonly catalogPath: string) {}

  handlerOf(name: RequestName): Handlers[RequestName] {
    this.catalog ??= Catalog.open(this.catalogPath)
    this.handlers ??= queryHandlers(this.catalog)
    return this.handlers[name as QueryName]
  }

  close(): void {
    this.catalog?.close()
  }
}
