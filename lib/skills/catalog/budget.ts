import type { CatalogSkill } from '../output-schema.ts'
import { characterCount } from '../spec.ts'
import type { View } from './view.ts'

export interface Line {
  name: string
  text: string
  listed: CatalogSkill['listed']
}

export const lineText = ({ name, text }: Pick<Line, 'name' | 'text'>) => (text ? `- ${name}: ${text}` : `- ${name}`)

/** What is left of each line once the host's limits apply, and the size that they needed. */
export function fitToBudget(wanted: Pick<Line, 'name' | 'text'>[], host: View): { lines: Line[]; needed: number } {
  const { textLimit = Infinity, budget = Infinity, maxSkills = Infinity } = host
  const measure = host.unit === 'bytes' ? (text: string) => Buffer.byteLength(text) : characterCount
  const sizeOf = (line: Line) => (line.listed === 'over-budget' ? 0 : measure(lineText(line)) + 1)
  const cut = (text: string) => {
    let size = 0
    const fits = (character: string) => {
      size += measure(character)
      return size <= textLimit
    }
    return [...text].filter(fits).join('')
  }
  const lines = wanted.map(({ name, text }, index): Line => {
    if (index >= maxSkills) return { name, text: '', listed: 'over-budget' }
    return measure(text) > textLimit ? { name, text: cut(text), listed: 'cut' } : { name, text, listed: 'whole' }
  })
  const needed = lines.reduce((sum, line) => sum + sizeOf(line), 0)

  let size = needed
  const shrink = (listed: Line['listed'], all: boolean) => {
    for (const line of lines.toReversed()) {
      if (size <= budget && !all) return
      if (line.listed === 'over-budget') continue
      size -= sizeOf(line)
      line.text = ''
      line.listed = listed
      size += sizeOf(line)
    }
  }
  if (needed > budget) shrink('name-only', host.dropsAllText === true)
  shrink('over-budget', false)
  return { lines, needed }
}
