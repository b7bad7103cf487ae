/** FNV-1a: it tells texts apart, and is no protection against a forger. */
export function checksum(text: string): string {
  let sum = 0x811c9dc5
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193)
  return (sum >>> 0).toString(16).padStart(8, '0')
}

/** Ends in a checksum of the whole, so that texts which differ only beyond the limit still differ. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text
  const ending = `… #${checksum(text)}`
  return text.slice(0, limit - ending.length).replace(/[\ud800-\udbff]$/, '') + ending
}
