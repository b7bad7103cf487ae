export type NonFinite = 'NaN' | 'Infinity' | '-Infinity'
export type Value = number | NonFinite
