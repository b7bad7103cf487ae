import './code.css'
import { useState } from 'react'
import { formatCount } from '@shared/display'

/** Longer changes start folded. */
const OPEN_LINES = 80
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' }

/** One file's changes, without the header that git puts before them. */
export function Diff({ title, text }: { title: string; text: string }) {
  const all = text.trimEnd().split('\n')
  const lines = all.slice(
    Math.max(
      1,
      all.findIndex((line) => line.startsWith('@@')),
    ),
  )
  const [isOpen, setIsOpen] = useState(lines.length <= OPEN_LINES)
  const count = (sign: string) => formatCount(lines.filter((line) => line.startsWith(sign)).length)
  return (
    <details
      className="diff"
      open={isOpen}
      onToggle={(event) => setIsOpen(event.currentTarget.open)}
    >
      <summary>
        <span className="name">{title}</span> <span className="good">+{count('+')}</span>{' '}
        <span className="bad">−{count('-')}</span>
      </summary>
      {isOpen && (
        <pre tabIndex={0}>
          {lines.map((line, index) => (
            <div key={index} className={KINDS[line[0] ?? '']}>
              {line || ' '}
            </div>
          ))}
        </pre>
      )}
    </details>
  )
}
