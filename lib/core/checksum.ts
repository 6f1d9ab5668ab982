/**
 * Tells texts apart, as two FNV-style sums. Chain sessions store them, so they must never change. They are no defence
 * against forgery: for anything new, use `sha256`.
 */
export function checksum(text: string): string {
  let low = 0x811c9dc5
  let high = text.length
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193)
    high = Math.imul(high ^ (low >>> 15), 0x5bd1e995)
  }
  return [low, high].map((sum) => (sum >>> 0).toString(16).padStart(8, '0')).join('')
}
