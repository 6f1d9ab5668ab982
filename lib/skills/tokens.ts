/** Scripts that put no spaces between words, and take about a token for each character. */
const DENSE = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]/g

const denseCount = (text: string) => text.match(DENSE)?.length ?? 0

/** A rough count: four characters to a token. */
export const estimateTokens = (text: string) => Math.ceil((text.length + 3 * denseCount(text)) / 4)

/** Two characters of a script without spaces count as a word. */
export function countWords(text: string): number {
  const spaced = text.replace(DENSE, ' ').split(/\s+/)
  return spaced.filter((word) => /[\w\u00c0-\u1fff\uac00-\ud7af]/.test(word)).length + Math.ceil(denseCount(text) / 2)
}
