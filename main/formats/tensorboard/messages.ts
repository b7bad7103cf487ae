// The rarer messages of an event file. Field numbers are those of TensorBoard's .proto files.
import type { Setting } from '@shared/model'
import type { Wire } from '../binary/wire'

export interface Metadata {
  plugin: string
  hparams: [string, Setting][]
  sessionEnd: 'success' | 'failure' | null
}

function readHparam(wire: Wire): [string, Setting] {
  const entry: [string, Setting] = ['', null]
  wire.message((field) => {
    if (field === 1) entry[0] = wire.string()
    if (field !== 2) return
    wire.message((kind) => {
      if (kind === 2) entry[1] = wire.double()
      else if (kind === 3) entry[1] = wire.string()
      else if (kind === 4) entry[1] = wire.varint() !== 0
    })
  })
  return entry
}

export function readMetadata(wire: Wire): Metadata {
  const metadata: Metadata = { plugin: '', hparams: [], sessionEnd: null }
  const readSession = (part: number) => {
    if (part !== 3 && part !== 4) return
    wire.message((field) => {
      if (field === 1 && part === 3) metadata.hparams.push(readHparam(wire))
      else if (field === 1)
        metadata.sessionEnd = ([null, 'success', 'failure'] as const)[wire.varint()] ?? null
    })
  }
  wire.message((field) => {
    if (field !== 1) return
    wire.message((pluginField) => {
      if (pluginField === 1) metadata.plugin = wire.string()
      else if (pluginField === 2 && metadata.plugin === 'hparams') wire.message(readSession)
    })
  })
  return metadata
}
