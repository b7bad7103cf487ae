/** `*` stands for any text, slashes too. */
export function fitsWildcard(pattern: string, key: string): boolean {
  const [first, ...parts] = pattern.split('*')
  const last = parts.pop()!
  if (!key.startsWith(first!)) return false
  let at = first!.length
  for (const part of parts) {
    const found = key.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return key.slice(at).endsWith(last)
}
