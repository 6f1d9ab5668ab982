import matter from 'gray-matter'
import { parseYaml } from '../core/yaml.ts'

function refuseCode(): never {
  throw new Error('frontmatter is never executed')
}

// Passing options also bypasses gray-matter's cache, which makes broken YAML succeed the second time.
const OPTIONS = { engines: { yaml: (text: string) => parseYaml(text) as object, javascript: refuseCode } }

/** The `name` in a SKILL.md. A skill whose YAML is broken elsewhere still has one. */
export function declaredName(text: string): string | undefined {
  try {
    const { name } = matter(text.trimStart(), OPTIONS).data
    return typeof name === 'string' ? name : undefined
  } catch {
    return /^name:[ \t]*["']?([^"'\n]+?)["']?[ \t]*$/m.exec(text)?.[1]
  }
}
