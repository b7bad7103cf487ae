// Tensors of one element. Field and type numbers are those of tensor.proto and types.proto.
import { LENGTH_DELIMITED, type Wire } from '../binary/wire'

/** Decodes IEEE 754's layout at any width. */
function smallFloat(exponentBits: number, fractionBits: number, hasInfinity = true) {
  const [topExponent, fractions] = [2 ** exponentBits - 1, 2 ** fractionBits]
  const bias = topExponent >> 1
  return (bits: number): number => {
    const sign = bits >> (exponentBits + fractionBits) ? -1 : 1
    const exponent = (bits >> fractionBits) & topExponent
    const fraction = bits % fractions
    if (exponent === topExponent && (hasInfinity || fraction === fractions - 1))
      return fraction ? NaN : sign * Infinity
    const significand = (exponent > 0 ? 1 : 0) + fraction / fractions
    return sign * significand * 2 ** (Math.max(1, exponent) - bias)
  }
}

interface NumberType {
  size: number
  /** Reads the raw bytes as the tensor's typed list would hold them. */
  read(bytes: Buffer): number
  /** For a type whose list holds bit patterns. */
  decode?(listed: number): number
}

const signed = (size: number): NumberType => ({ size, read: (bytes) => bytes.readIntLE(0, size) })
const unsigned = (size: number): NumberType => ({
  size,
  read: (bytes) => bytes.readUIntLE(0, size),
})

const NUMBER_TYPES = new Map<number, NumberType>([
  [1, { size: 4, read: (bytes) => bytes.readFloatLE() }],
  [2, { size: 8, read: (bytes) => bytes.readDoubleLE() }],
  [3, signed(4)],
  [4, unsigned(1)],
  [5, signed(2)],
  [6, signed(1)],
  [9, { size: 8, read: (bytes) => Number(bytes.readBigInt64LE()) }],
  [10, unsigned(1)], // bool
  [14, { ...unsigned(2), decode: smallFloat(8, 7) }], // bfloat16
  [17, unsigned(2)],
  [19, { ...unsigned(2), decode: smallFloat(5, 10) }], // half
  [22, unsigned(4)],
  [23, { size: 8, read: (bytes) => Number(bytes.readBigUInt64LE()) }],
  [24, { ...unsigned(1), decode: smallFloat(5, 2) }], // float8_e5m2
  [25, { ...unsigned(1), decode: smallFloat(4, 3, false) }], // float8_e4m3fn
])

const INTEGER_LISTS = new Set([7, 10, 11, 13, 16])
const RAW_FIELDS = new Set([4, 18])
const UINT64_LIST = 17

function elementCount(wire: Wire): number {
  let count = 1
  wire.message((field) => {
    if (field !== 2) return
    let size = 0
    wire.message((part) => {
      if (part === 1) size = wire.varint()
    })
    count *= size
  })
  return count
}

/** The one number or string of a tensor; null if it holds several, or another kind of thing. */
export function readTensor(wire: Wire): number | string | null {
  let type: NumberType | undefined
  let count = 1
  let raw: Buffer | undefined
  const values: (number | string)[] = []
  const readList = (readOne: () => number) => {
    const end = wire.type === LENGTH_DELIMITED ? wire.enter() : wire.at + 1
    while (wire.at < end && values.length < 2) values.push(readOne())
    wire.at = Math.max(wire.at, end)
  }
  wire.message((field) => {
    if (field === 1) type = NUMBER_TYPES.get(wire.varint())
    else if (field === 2) count = elementCount(wire)
    else if (field === 5) readList(() => wire.float())
    else if (field === 6) readList(() => wire.double())
    else if (field === 8) values.push(wire.string())
    else if (INTEGER_LISTS.has(field)) readList(() => wire.varint())
    else if (field === UINT64_LIST)
      readList(() => Number(BigInt.asUintN(64, BigInt(wire.varint()))))
    else if (RAW_FIELDS.has(field)) {
      const end = wire.enter()
      raw = wire.bytes.subarray(wire.at, end)
      wire.at = end
    }
  })
  if (count !== 1 || values.length > 1) return null
  // A list may leave out its trailing zeros, and an untyped one is taken as it is.
  const [listed = type ? 0 : null] = values
  if (!type || typeof listed !== 'number') return listed
  if (raw && raw.length !== type.size) return null
  const value = raw ? type.read(raw) : listed
  return type.decode?.(value) ?? value
}
