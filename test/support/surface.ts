import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { HOOK_KINDS } from '../../hooks/inventory.ts'
import { PROJECT } from './sandbox.ts'
import { commandTables } from './tables.ts'

const read = (...path) => readFileSync(join(PROJECT, ...path), 'utf8')
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]))

/** Types leave no trace at run time, so they are read from the source of the entry point's declarations. */
function typesOf({ types }) {
  const source = read(types.replace('dist/types/', '').replace(/\.d\.ts$/, '.ts'))
  return [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, allAreTypes, list]) =>
    list
      .split(',')
      .map((item) => item.trim().split(/\s+/))
      .filter(([first]) => first && (allAreTypes || first === 'type'))
      .map((words) => words.at(-1)),
  )
}

/** Every field of a schema, under the path of the object that has it: `.`, `usage`, `results[]`, `nodes.*`. */
function fieldsOf(schema, path = '', found = {}) {
  if (typeof schema !== 'object') return found
  const below = (name) => (path ? `${path}.${name}` : name)
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    found[path || '.'] = [...new Set([...(found[path || '.'] ?? []), name])]
    fieldsOf(field, below(name), found)
  }
  fieldsOf(schema.items, `${path}[]`, found)
  fieldsOf(schema.additionalProperties, below('*'), found)
  for (const branch of [schema.anyOf, schema.oneOf, schema.allOf, schema.then, schema.else].flat())
    fieldsOf(branch, path, found)
  return found
}

/** The public names of this build, as a tree whose leaves are lists. */
export function currentSurface() {
  const { bin, exports } = JSON.parse(read('package.json'))
  const files = readdirSync(join(PROJECT, 'dist/schemas'), { recursive: true }).filter((file) => file.endsWith('.json'))
  const entries = Object.entries(exports).filter(([, entry]) => entry.types)
  const hooks = {}
  for (const [name, kind] of Object.entries(HOOK_KINDS)) hooks[kind] = [...(hooks[kind] ?? []), name]
  const schemas = Object.fromEntries(
    files.sort().map((file) => [file.replace(/\.json$/, ''), fieldsOf(JSON.parse(read('dist/schemas', file)))]),
  )
  const output = mapValues(bin, () => ({}))
  for (const [id, fields] of Object.entries(schemas)) {
    const [script, command] = id.split('/')
    if (command) output[script][command] = fields
  }
  return {
    package: {
      bin: Object.keys(bin),
      exports: Object.keys(exports),
      schemas: Object.keys(schemas).filter((id) => !id.includes('/')),
    },
    types: mapValues(Object.fromEntries(entries), typesOf),
    hooks,
    config: schemas.config,
    commands: commandTables(),
    input: schemas,
    output,
  }
}

/**
 * The path of each pinned name that `current` lacks. A pinned leaf is a string of names, and a key that holds
 * several names pins the same under each of them.
 */
export function missingFrom(current, pinned, path = []) {
  if (typeof pinned === 'string')
    return pinned
      .split(' ')
      .filter((name) => !current.includes(name))
      .map((name) => [...path, name].join(' > '))
  return Object.entries(pinned).flatMap(([keys, inner]) =>
    keys
      .split(' ')
      .flatMap((key) =>
        Object.hasOwn(current, key) ? missingFrom(current[key], inner, [...path, key]) : [...path, key].join(' > '),
      ),
  )
}
