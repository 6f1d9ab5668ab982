import { join } from 'node:path'
import { loadSkill } from '../../lib/skills/read/load.ts'
import { testPlugin } from '../../lib/testing/index.ts'
import { BUILT_INS } from '../../plugins/built-ins.ts'
import { scratchDir, writeFiles } from './sandbox.ts'

/** A SKILL.md named `notes` with more frontmatter. */
export const withKeys = (keys, body = 'The body.', name = 'notes') =>
  `---\nname: ${name}\ndescription: Takes notes.\n${keys}${keys && '\n'}---\n\n${body}\n`

export const described = (value) => `---\nname: notes\ndescription: ${value}\n---\n\nThe body.\n`

/** A value in the shape of a key, put together here so that no scanner takes this file for a leak. */
export const fakeKey = (prefix, length) => prefix + 'a1B2c3D4e5F6g7H8i9J0'.repeat(5).slice(0, length)

const bus = testPlugin(BUILT_INS)

/** Writes a skill and runs the built-in rules on it, in this process. */
export async function check(t, content, { target, files, folder = 'notes', file = 'SKILL.md' } = {}) {
  const dir = join(scratchDir(t), folder)
  writeFiles(dir, { [file]: content, ...files })
  const skill = loadSkill(join(dir, file))
  const findings = []
  await (await bus).call('skillValidate', { skill, target, report: (finding) => findings.push(finding) })
  return { skill, findings, summary: findings.map(({ severity, rule }) => `${severity} ${rule}`) }
}
