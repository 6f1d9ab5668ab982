import { readdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Ajv } from 'ajv'
import standalone from 'ajv/dist/standalone/index.js'
import type { Plugin } from 'rolldown'
import { allowNewFields } from '../hooks/shapes.ts'
import { AJV_OPTIONS } from '../lib/core/schema/ajv.ts'
import type { Format } from '../lib/core/store/format.ts'

type Schema = { $id: string; properties?: object }

const SOURCE_FOLDERS = ['hooks', 'lib', 'plugins']

/** Every value that a `*-schema.ts` file exports. */
async function findExports(): Promise<Partial<Schema & Format<unknown>>[]> {
  const files = SOURCE_FOLDERS.flatMap((dir) =>
    readdirSync(dir, { recursive: true }).map((file) => resolve(dir, String(file))),
  )
  const modules = await Promise.all(
    files.filter((file) => file.endsWith('-schema.ts')).map((file) => import(pathToFileURL(file).href)),
  )
  return modules.flatMap((exported) => Object.values<object>(exported))
}

/** A command's output is held to its schema by the tests, not at run time. */
const isOutput = (schema: Schema) => 'then' in schema

function validatorCode(schema: Schema): string {
  const ajv = new Ajv({ ...AJV_OPTIONS, code: { source: true } })
  // Finding that one small function in node_modules takes a millisecond.
  const code = standalone.default(ajv, ajv.compile(schema))
  return code.replaceAll('require("ajv/dist/runtime/ucs2length").default', '(text) => [...text].length')
}

const validatorFile = ({ $id }: Schema) => `validators/${$id.replace(/\.json$/, '').replaceAll('/', '-')}.cjs`

/** Ships the schemas as JSON, and swaps ajv's compiler, which takes longer than Node to start, for its output. */
export async function schemas(): Promise<Plugin> {
  const exported = await findExports()
  const all = exported.filter((value): value is Schema => value.$id !== undefined)
  const stored = exported.flatMap((value) => (value.upgrades && value.schema) ?? [])
  const checked = [...all.filter((schema) => !isOutput(schema)), ...stored]
  const mayGrow = (schema: Schema) => isOutput(schema) || 'format_version' in (schema.properties ?? {})
  const table = Object.fromEntries(checked.map((schema) => [schema.$id, `./${validatorFile(schema)}`]))
  return {
    name: 'schemas',
    load(id) {
      if (id !== resolve('lib/core/schema/ajv.ts')) return
      return `const files = ${JSON.stringify(table)}\nexport const compile = (schema) => require(files[schema.$id])`
    },
    generateBundle() {
      for (const schema of checked)
        this.emitFile({ type: 'asset', fileName: validatorFile(schema), source: validatorCode(schema) })
      for (const schema of all.filter(({ $id }) => !$id.startsWith('internal/'))) {
        const shipped = mayGrow(schema) ? allowNewFields(schema) : schema
        const source = `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...shipped }, null, 2)}\n`
        this.emitFile({ type: 'asset', fileName: `schemas/${schema.$id}`, source })
      }
    },
  }
}
