import { parse as parseToml } from 'smol-toml'
import { messageOf } from '../../core/errors.ts'
import { statOf } from '../../core/files/paths.ts'
import { mappingOf } from '../../core/mapping.ts'
import { perCommand, warnOnce } from '../../core/surroundings.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { reparseJson } from '../../core/text/json-syntax.ts'

const alreadyRead = perCommand(() => new Map<string, Record<string, unknown>>())

function parseSettings(file: string): Record<string, unknown> {
  if (!statOf(file)?.isFile()) return {}
  try {
    const text = readTextFile(file)
    if (file.endsWith('.toml')) return parseToml(text)
    const { value, fault } = reparseJson(text, true)
    if (fault) throw new SyntaxError(`line ${fault.line}: ${fault.words}`)
    return mappingOf(value)
  } catch (error) {
    warnOnce(`${file} was left out, since it cannot be read: ${messageOf(error)}`)
    return {}
  }
}

/** A host's settings or a plugin's manifest, in TOML or in JSON that may have comments. It is empty if there is none. */
export function readSettings(file: string): Record<string, unknown> {
  const settings = alreadyRead().get(file) ?? parseSettings(file)
  alreadyRead().set(file, settings)
  return settings
}

/** A setting or a variable that holds a number above zero. */
export const positive = (value: unknown) => (Number(value) > 0 ? Number(value) : undefined)
