import { mappingOf } from '../../core/mapping.ts'
import type { Check } from '../check/rules.ts'
import { SPEC_KEYS } from '../read/keys.ts'
import type { Host } from './host.ts'

const check: Check = ({ frontmatter, lineOf }, report) => {
  if (Array.isArray(frontmatter['allowed-tools'])) {
    report('host-value', 'The open spec takes allowed-tools as text, not as a list', 'Separate the tools by spaces.', {
      line: lineOf('allowed-tools'),
    })
  }
  for (const [key, value] of Object.entries(mappingOf(frontmatter.metadata))) {
    if (typeof value === 'string') continue
    const message = `The open spec takes only text in metadata, and "${key}" is not text`
    report('host-value', message, 'Put it in quotes, or remove it.', { line: lineOf('metadata') })
  }
}

export const spec: Host = {
  title: 'The open spec',
  keys: SPEC_KEYS,
  refusesKeys: true,
  hintForKey: () => 'Move it under "metadata", as text.',
  errors: ['bom', 'utf-16', 'not-utf-8', 'leading-blank', 'yaml-comment', 'unknown-key', 'host-key'],
  check,
}
