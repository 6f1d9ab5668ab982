import { readFileSync } from 'node:fs'
import { shippedPath } from './package-root.ts'

/** A file under templates/ with each `{{name}}` filled in, in one pass, so that a value is never filled in itself. */
export function fillTemplate(file: string, values: Record<string, string> = {}): string {
  const template = readFileSync(shippedPath('templates', file), 'utf8')
  return template.replace(/\{\{(\w+)\}\}/g, (whole, name: string) => values[name] ?? whole)
}
