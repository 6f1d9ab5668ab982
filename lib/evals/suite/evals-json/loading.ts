// Decides whether a case is about the skill staying unloaded.

import { dirname, join } from 'node:path'
import { namesIn, statOf } from '../../../core/files/paths.ts'
import { unique } from '../../../core/lists.ts'
import { namesOf, withoutPlugin } from '../../../skills/names.ts'
import { skillFileAmong } from '../../../skills/skill-file.ts'
import type { ReadOptions } from '../scenario.ts'
import { Fault, type Value } from './value.ts'

export interface Loading {
  shouldLoad: boolean
  /** The skill that the case wants in place of this one. */
  otherSkill?: Value
}

const FLAGS = ['should_trigger', 'should_load', 'should_activate', 'should_invoke']

const plainName = (name: string) => withoutPlugin(name.trim().toLowerCase().replace(/^\//, '')).replaceAll('_', '-')

function namesOfSkillIn(dir: string): string[] {
  const entry = skillFileAmong(namesIn(dir))
  return entry ? namesOf(join(dir, entry)) : []
}

export function createLoadingReader(root: Value, cases: Value[], file: string, { skillDir, warn }: ReadOptions) {
  const named = unique(cases.flatMap((item) => item.peek('expected_skill')?.text ?? []).map(plainName))
  const stated = ['skill_name', 'skill'].flatMap((key) => root.peek(key)?.text ?? [])
  const own = named.length > 0 ? [...namesOfSkillIn(skillDir), ...stated].map(plainName) : []
  const isNeighbour = (name: string) => statOf(join(dirname(skillDir), name, 'SKILL.md')) !== undefined

  // A catalogue puts a prefix before the names of its skills, and their tests keep the old names.
  if (!named.some((name) => own.includes(name))) {
    const former = named.filter((name) => own.some((one) => one.endsWith(`-${name}`)) && !isNeighbour(name))
    for (const name of former) warn(`${file}: the expected skill "${name}" is taken for this skill, "${own[0]}".`)
    own.push(...former)
  }
  /** If some case calls this skill by its name, any other name is another skill's. */
  const usesOwnName = named.some((name) => own.includes(name))

  function whichSkill(expected: Value): 'this' | 'none' | 'other' | 'unknown' {
    const name = plainName(expected.text ?? '')
    if (own.includes(name)) return 'this'
    if (expected.isEmpty || name === 'none' || name === 'null') return 'none'
    if (!expected.text)
      throw new Fault(expected, `"${expected.key}" is not the name of one skill`, 'Give a name, or null for no skill.')
    return usesOwnName || isNeighbour(name) ? 'other' : 'unknown'
  }

  return (item: Value): Loading => {
    const flag = item.take(FLAGS)?.flag
    const expected = item.take(['expected_skill']) ?? item.peek('expected_skill')
    if (!expected) return { shouldLoad: flag ?? true }
    const which = whichSkill(expected)
    if (which === 'this' || (which === 'unknown' && flag !== undefined)) return { shouldLoad: flag ?? true }
    if (which === 'unknown') {
      const hint = 'Correct the name, or add "should_trigger": false if it is another skill.'
      throw new Fault(expected, `it is not clear whether the expected skill "${expected.text}" is this one`, hint)
    }
    if (flag)
      throw new Fault(
        expected,
        `the skill should trigger, yet "${expected.key}" does not name it`,
        'Correct one of the two.',
      )
    return { shouldLoad: false, ...(which === 'other' && { otherSkill: expected }) }
  }
}
