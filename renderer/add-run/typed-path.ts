/**
 * A path as it was typed or pasted, without the spaces and quotes around it. The app has no working
 * folder that the user would know, so every relative path starts at home.
 */
export function typedPath(text: string): string {
  const path = text.trim().replace(/^(["'])(.*)\1$/s, '$2')
  return /^([~/\\]|\w:)/.test(path) ? path : `~/${path}`
}
