import { IconButton } from '../ui/Icon'
import { newId, openLayoutDialog, type LayoutOwner } from './layout'

export function LayoutButtons({ owner }: { owner: LayoutOwner }) {
  return (
    <span className="row layout-buttons">
      <IconButton
        icon="add"
        label="Add a chart"
        onClick={() => openLayoutDialog(owner, { id: newId(), metrics: [] })}
      />
      <IconButton
        icon="layout"
        label="Sections and expressions"
        onClick={() => openLayoutDialog(owner)}
      />
    </span>
  )
}
