import { parseDocument } from 'yaml'
import { positionAt } from './text.ts'

export class YamlError extends SyntaxError {
  readonly line: number
  readonly column: number
  readonly reason: string

  constructor(reason: string, { line, column }: { line: number; column: number }) {
    super(`not valid YAML at line ${line}, column ${column}: ${reason}`)
    this.reason = reason
    this.line = line
    this.column = column
  }
}

/** Parses text with Unix line ends. Aliases are limited, since a few hundred bytes of them can fill memory. */
export function parseYaml(text: string): unknown {
  const document = parseDocument(text, { prettyErrors: false, logLevel: 'silent', merge: true })
  const [error] = document.errors
  if (error) throw new YamlError(error.message, positionAt(text, error.pos[0]))
  return document.toJS({ maxAliasCount: 100 })
}
