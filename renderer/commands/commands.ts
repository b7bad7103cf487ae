// Runs the commands of `shared/commands.ts`. Each screen offers those that it can do just now.
import { useEffect, useRef } from 'react'
import { COMMAND_LIST, type CommandId, type Scope } from '@shared/commands'
import { bridge } from '../api/bridge'

export type Actions = Partial<Record<CommandId, (() => unknown) | false>>

const IS_MAC = navigator.userAgent.includes('Mac')
const KEY_NAMES: Record<string, string> = { ' ': 'Space', '+': 'Plus' }
const offers = new Set<{ current: Actions }>()

type KeyPress = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>

function acceleratorOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key.replace('Arrow', ''))
  // Which signs and digits need Shift depends on the keyboard.
  const isShifted = shiftKey && (key.length > 1 || /\p{L}/u.test(key))
  return [(ctrlKey || metaKey) && 'CmdOrCtrl', altKey && 'Alt', isShifted && 'Shift', name]
    .filter(Boolean)
    .join('+')
}

const SIGNS: Record<string, string> = {
  CmdOrCtrl: IS_MAC ? '⌘' : 'Ctrl',
  Plus: '+',
  Left: '←',
  Right: '→',
  Up: '↑',
  Down: '↓',
}

export const describeKeys = (accelerator: string): string =>
  accelerator
    .split('+')
    .map((key) => SIGNS[key] ?? key)
    .join(' ')

/** Does the action that the key stands for in this scope, if there is one. */
export function handleKey(
  event: KeyPress & { preventDefault(): void },
  scope: Scope,
  actions: Actions,
): void {
  const pressed = acceleratorOf(event)
  const command = COMMAND_LIST.find((one) => one.scope === scope && one.keys.includes(pressed))
  const action = command && actions[command.id]
  if (!action) return
  event.preventDefault()
  action()
}

export const offeredActions = (): Actions =>
  Object.assign({}, ...[...offers].map(({ current }) => current))

export function useCommands(actions: Actions): void {
  const latest = useRef(actions)
  useEffect(() => void (latest.current = actions))
  useEffect(() => {
    offers.add(latest)
    return () => void offers.delete(latest)
  }, [])
}

export function listenForCommands(): void {
  const hasDialog = () => document.querySelector('dialog[open]') !== null
  addEventListener('keydown', (event) => {
    // Key repeats are ignored, or a held key would act on the next run too.
    if (event.defaultPrevented || event.repeat || hasDialog()) return
    handleKey(event, 'anywhere', offeredActions())
    const isTyping = (event.target as Element).matches(
      'textarea, select, input:not([type=checkbox], [type=range])',
    )
    if (!isTyping) handleKey(event, 'page', offeredActions())
  })
  bridge.subscribe((event) => {
    const action = event.type === 'command' && !hasDialog() && offeredActions()[event.id]
    if (action) action()
  })
}
