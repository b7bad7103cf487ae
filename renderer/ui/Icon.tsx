import type { MouseEvent } from 'react'

const PATHS = {
  close: 'M4 4l8 8M12 4l-8 8',
  pin: 'M6 2.5h4l-.5 4 2.5 3H4l2.5-3zM8 9.5v4',
  enlarge: 'M9.5 3H13v3.5M6.5 13H3V9.5M13 3L9.5 6.5M3 13l3.5-3.5',
  up: 'M4 10l4-4 4 4',
  down: 'M4 6l4 4 4-4',
  right: 'M6 4l4 4-4 4',
  save: 'M8 2.5v8M4.5 7.5L8 11l3.5-3.5M3 13.500h10',
  folder: 'M2 4h4l1.5 1.5H14V12.500H2z',
  copy: 'M6 6h7.500v7.500H6zM10 6V2.500H2.500V10H6',
  add: 'M8 3v10M3 8h10',
  edit: 'M3 13l.7-3L11 2.700 13.300 5 6 12.300z',
  grip: 'M6 4h.01M10 4h.01M6 8h.01M10 8h.01M6 12h.01M10 12h.01',
  layout: 'M2.500 3h11v10h-11zM2.500 7.500h11M8 7.500V13',
  lines: 'M2 11l4-5 3 3 5-6',
  cells: 'M3 3h10v10H3zM3 8h10M8 3v10',
  file: 'M4 2h5l3 3v9H4zM9 2v3h3',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }) {
  return (
    <svg
      width="16"
      height="16"
      viewBox="0 0 16 16"
      fill="none"
      stroke="currentColor"
      strokeWidth="1.4"
      strokeLinecap="round"
      strokeLinejoin="round"
      aria-hidden
    >
      <path d={PATHS[name]} />
    </svg>
  )
}

interface ButtonProps {
  icon: IconName
  label: string
  isPressed?: boolean
  isDisabled?: boolean
  onClick(event: MouseEvent): void
}

export function IconButton({ icon, label, isPressed, isDisabled, onClick }: ButtonProps) {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      title={label}
      aria-pressed={isPressed}
      disabled={isDisabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  )
}
