// A reader goes on from a state that was saved under its version, and fails on one of another shape.
import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { FORMAT_TRAITS } from '../model/format-traits'
import { formatById } from './registry'

/** The digest of each version's fields. Never edit a line: raise the version, and add one. */
const FIELDS = {
  'text 5': '9f6b883d',
  'jsonl 5': '9f6b883d',
  'table 5': '0b56a955',
  'events 5': 'fe68ca79',
  'history 5': 'b880c380',
  'config 5': 'e3b0c442',
  'results 5': 'e3b0c442',
  'status 5': 'e3b0c442',
  'trainmeter 5': 'f8d09786',
  'samples 5': '91fc3c59',
  'text 6': 'a51ca98e',
  'jsonl 6': 'a51ca98e',
  'table 6': 'bc3545fc',
  'history 6': '7c59596c',
  'trainmeter 6': '6733a646',
  'text 7': 'a51ca98e',
  'jsonl 7': 'a51ca98e',
  'history 7': '7c59596c',
  'events 6': 'fe68ca79',
  'wandb 1': '90d0054c',
  'store 1': '188afc5d',
  'text 8': 'a51ca98e',
  'jsonl 8': 'a51ca98e',
}

function fieldsOf(value, path = '') {
  if (value === null || typeof value !== 'object') return [path]
  const inner = Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`))
  return [`${path} ${value.constructor?.name}`, ...inner]
}

test.each([...FORMAT_TRAITS.keys()])('the state of %s changes only with its version', (id) => {
  const format = formatById(id)
  const fields = fieldsOf(format.start()).sort().join('\n')
  const digest = createHash('sha256').update(fields).digest('hex').slice(0, 8)
  expect(digest).toBe(FIELDS[`${id} ${format.version}`])
})
