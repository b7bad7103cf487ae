// A project's layout. Runs without a project share the one whose name is empty.
import type { Handlers } from '@shared/contract'
import { UsageError } from '@shared/errors'
import { layoutSchema } from '@shared/layout'
import type { Catalog } from '../../catalog/catalog'
import { changedLayout } from '../../model/layout-changes'

export function layoutHandlers({ database, preferences }: Catalog) {
  return {
    'layouts.change': ({ project, change }) =>
      database.write(() => {
        const before = preferences.layout(project)
        const after = layoutSchema.safeParse(changedLayout(before, change))
        if (!after.success)
          throw new UsageError(
            'A layout has at most 50 sections of 200 charts, and 100 expressions.',
          )
        preferences.setLayout(project, after.data, database.nextCount('revision'))
        return before
      }),
  } satisfies Partial<Handlers>
}
