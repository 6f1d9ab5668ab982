import type { Target } from '../../hooks/skill.ts'
import { violations } from '../../lib/core/schema/violations.ts'
import { didYouMean } from '../../lib/core/text/suggest.ts'
import { excerpt } from '../../lib/core/text/text.ts'
import type { Check } from '../../lib/skills/check/rules.ts'
import { HOSTS, isReadBy } from '../../lib/skills/hosts/index.ts'
import { canonicalData } from '../../lib/skills/read/fields.ts'
import { frontmatterSchema } from '../../lib/skills/read/frontmatter-schema.ts'
import { KEYS, KNOWN_KEYS } from '../../lib/skills/read/keys.ts'

const MAIN_SPELLINGS = KEYS.map(({ key }) => key)

const checkKeys: Check = (skill, report) => {
  const spelled = new Map<string, string>()
  for (const key of Object.keys(skill.frontmatter)) {
    const main = KNOWN_KEYS.get(key)?.key
    const earlier = main && spelled.get(main)
    if (!main) {
      const hint = didYouMean(key, MAIN_SPELLINGS, 'Put data of your own under "metadata".')
      report('unknown-key', `No host knows the key "${excerpt(key, 80)}"`, hint, { line: skill.lineOf(key) })
    } else if (earlier) {
      report('field-conflict', `"${earlier}" and "${key}" are the same field`, 'Keep one of them.', {
        line: skill.lineOf(key),
      })
    } else spelled.set(main, key)
  }
}

const checkTypes: Check = (skill, report, target) => {
  for (const { path, message, hint } of violations(frontmatterSchema, canonicalData(skill.frontmatter))) {
    const [main = '', inner] = path
    // Their own rules report these.
    if (main === 'name' || main === 'description') continue
    const key = Object.keys(skill.frontmatter).find((spelling) => KNOWN_KEYS.get(spelling)?.key === main) ?? main
    const isRequirement = main === 'metadata' && inner !== undefined
    const isRead = (host: Target) => (isRequirement ? HOSTS[host].metadataKeys?.includes(inner) : isReadBy(host, key))
    // A host passes over an installer that it does not know.
    const matters = target !== undefined && path.at(-1) !== 'kind' && isRead(target)
    const sentence = message.replace(/^./, (letter) => letter.toUpperCase())
    report('field-type', sentence, hint, { line: skill.lineOf(key), severity: matters ? 'error' : 'warning' })
  }
}

const checkDispatch: Check = (skill, report) => {
  const { commandDispatch, commandTool, context } = skill.fields
  if (commandDispatch !== 'tool') return
  const at = { line: Math.max(skill.lineOf('command-dispatch'), skill.lineOf('command_dispatch')) }
  if (!commandTool)
    report('field-conflict', 'command-dispatch is "tool", but no tool is named', 'Add command-tool.', at)
  if (context !== 'fork') return
  const message = '"context: fork" outranks command-dispatch, so the tool is never called'
  report('field-conflict', message, 'Keep one of them.', at)
}

/** The keys that the target ignores or refuses. */
const checkHostKeys: Check = (skill, report, target) => {
  if (!target) return
  const { title, refusesKeys, hintForKey } = HOSTS[target]
  for (const key of Object.keys(skill.frontmatter)) {
    const known = KNOWN_KEYS.get(key)
    if (!known || isReadBy(target, key) || (known.cosmetic && !refusesKeys)) continue
    const hint = isReadBy(target, known.key) ? `Spell it "${known.key}".` : hintForKey?.(known.key)
    const message = `${title} ${refusesKeys ? 'refuses' : 'ignores'} the key "${key}"`
    report('host-key', message, hint ?? 'Make sure that the skill works there without it.', { line: skill.lineOf(key) })
  }
}

const checkByHost: Check = (skill, report, target) => target && HOSTS[target].check?.(skill, report, target)

/** Every field but the name and the description, in any dialect. */
export const FIELD_CHECKS = [checkKeys, checkTypes, checkDispatch, checkHostKeys, checkByHost]
