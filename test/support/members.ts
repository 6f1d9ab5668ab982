// Types leave no trace at run time, so the compiler is asked whether the shipped declarations have each member.

import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { PROJECT, writeFiles } from './sandbox.ts'

const TYPES = join(PROJECT, 'dist/types')

// A member of any branch of a union counts.
const PRELUDE = `import type * as Main from '${TYPES}/hooks/index.js'
import type * as Testing from '${TYPES}/lib/testing/index.js'
type Member<T, Name> = T extends object ? (Name extends keyof T ? T[Name] : never) : never
type Item<T> = T extends readonly (infer Element)[] ? Element : never
type Kind<T, Name> = T extends object ? (Name extends keyof T ? ({} extends Pick<T, Name> ? 'optional' : 'required') : never) : never
type IsOptional<T, Name> = 'optional' extends Kind<T, Name> ? true : false
type IsRequired<T, Name> = [Kind<T, Name>] extends [never] ? false : [Kind<T, Name>] extends ['required'] ? true : false
type Handler<Name extends keyof Main.Hooks> = Parameters<Main.Hooks[Name]['tap']>[1]
type Holds<T extends true> = T`

/** `name` is an exported type, or `hook:payload` or `hook:result`. */
function rootType(name, testingTypes) {
  const [hook, part] = name.split(':')
  if (part === 'payload') return `Parameters<Handler<'${hook}'>>[0]`
  if (part === 'result') return `Awaited<ReturnType<Handler<'${hook}'>>>`
  return `${testingTypes.includes(name) ? 'Testing' : 'Main'}.${name}`
}

/** `path` is as in surface.json: `.`, `usage`, `results[]`, `nodes.*`. */
function typeAt(root, path) {
  let type = root
  for (const step of path.match(/\[\]|[^.[]+/g) ?? []) {
    if (step === '[]') type = `Item<${type}>`
    else type = `Member<${type}, '${step === '*' ? 'any key' : step}'>`
  }
  return type
}

/** The pinned members that are gone, or are no longer optional (`name?`) or required as they were. */
export function changedMembers(pinned, testingTypes, dir) {
  const checks = Object.entries(pinned).flatMap(([name, paths]) =>
    Object.entries(paths).flatMap(([path, members]) =>
      members.split(' ').map((member) => {
        const test = member.endsWith('?') ? 'IsOptional' : 'IsRequired'
        const type = typeAt(rootType(name, testingTypes), path)
        return { label: `${name} > ${path} > ${member}`, code: `Holds<${test}<${type}, '${member.replace('?', '')}'>>` }
      }),
    ),
  )
  writeFiles(dir, { 'pins.mts': [...checks.map(({ code }, at) => `type Pin${at} = ${code}`), PRELUDE].join('\n') })
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023']
  const nodeTypes = ['--types', 'node', '--typeRoots', join(PROJECT, 'node_modules/@types')]
  const tsc = join(PROJECT, 'node_modules/.bin/tsc')
  const { status, stdout, stderr } = spawnSync(tsc, [...options, ...nodeTypes, 'pins.mts'], {
    cwd: dir,
    encoding: 'utf8',
  })
  const changed = [...stdout.matchAll(/^pins\.mts\((\d+),.*/gm)].map(
    ([error, line]) => checks[line - 1]?.label ?? error,
  )
  if (status !== 0 && changed.length === 0) throw new Error(`tsc failed: ${stdout}${stderr}`)
  return [...new Set(changed)]
}
