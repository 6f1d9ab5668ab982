/** Edit distance, with a swap of two neighbours counted as one edit. */
function distance(a: string, b: string): number {
  let twoBack: number[] = []
  let above = Array.from({ length: b.length + 1 }, (_, j) => j)
  for (let i = 1; i <= a.length; i++) {
    const row = [i]
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]
      row[j] = Math.min(
        (above[j] ?? 0) + 1,
        (row[j - 1] ?? 0) + 1,
        (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (twoBack[j - 2] ?? 0) + 1 : Infinity,
      )
    }
    twoBack = above
    above = row
  }
  return above[b.length] ?? 0
}

const plain = (word: string) => word.toLowerCase().replace(/[-_ ]/g, '')

/** The known word that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, known: Iterable<string>): string | undefined {
  const typed = plain(word).slice(0, 100)
  let best: string | undefined
  let bestScore = Math.max(1, Math.floor(typed.length / 3)) + 1
  for (const candidate of known) {
    const other = plain(candidate)
    const shortened = Math.min(typed.length, other.length) >= 4 && (other.startsWith(typed) || typed.startsWith(other))
    // Each character more or less is an edit, so a word of quite another length need not be compared.
    const edits = Math.abs(typed.length - other.length) < bestScore ? distance(typed, other) : Infinity
    const score = Math.min(edits, shortened ? 1.5 : Infinity)
    if (score < bestScore) [best, bestScore] = [candidate, score]
  }
  return best
}

const MAX_LISTED = 50
const MAX_SEARCHES = 100

function listing(known: readonly string[]): string {
  const more = known.length > MAX_LISTED ? `, and ${known.length - MAX_LISTED} more` : ''
  return `Use one of: ${known.slice(0, MAX_LISTED).join(', ')}${more}.`
}

/**
 * `didYouMean` for many words against one list. Each search reads the whole list, so only the first hundred different
 * words get one: a file with more slips than that has some other trouble.
 */
export function createSuggester(known: readonly string[]): (word: string, otherwise?: string) => string {
  const matches = new Map<string, string | undefined>()
  return (word, otherwise) => {
    if (!matches.has(word) && matches.size < MAX_SEARCHES) matches.set(word, nearest(word, known))
    const match = matches.get(word)
    return match ? `Did you mean "${match}"?` : (otherwise ?? listing(known))
  }
}

/** A hint that names the nearest known word, or else says `otherwise`, by default the list of them. */
export const didYouMean = (word: string, known: readonly string[], otherwise?: string) =>
  createSuggester(known)(word, otherwise)

/** The `count` known words that are most like `word`, however unlike it they are. */
export function closest(word: string, known: string[], count: number): string[] {
  const scored = known.map((other) => ({ other, score: distance(word.slice(0, 200), other) }))
  return scored
    .sort((a, b) => a.score - b.score)
    .slice(0, count)
    .map(({ other }) => other)
}
