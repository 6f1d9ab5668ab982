import type { Grading, TranscriptEntry } from '../../../hooks/eval.ts'
import { flag } from '../../../hooks/shapes.ts'
import { mappingOf } from '../../core/mapping.ts'
import { withoutPlugin } from '../../skills/names.ts'
import { SKILL_FILE } from '../../skills/skill-file.ts'
import { inputText } from '../transcript.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { skillNames } from './workspace-files.ts'

const schema = fields(['loaded'], { loaded: flag })

/** Whether the call brought the skill to the agent: through the tool for skills, or as a file that it read. */
function loadsSkill(entry: TranscriptEntry, run: Grading): boolean {
  if (entry.kind !== 'tool' || entry.denied) return false
  const names = skillNames(run)
  // A run that an earlier release stored has only the call's input.
  const named = entry.skill ?? String(mappingOf(entry.input).skill ?? '').replace(/^\//, '')
  const isRead = entry.action === 'read' && names.some((name) => `/${entry.path}`.endsWith(`/${name}/${SKILL_FILE}`))
  if (isRead || names.includes(withoutPlugin(named))) return !entry.failed
  const input = inputText(entry)
  if (![SKILL_FILE, ...names].some((name) => input.includes(name))) return false
  // `cat` loads it, and `ls` or a `grep` for its description does not: most of its instructions must have come back.
  const body =
    run.skill.text
      .split(/^---\r?$/m)
      .slice(2)
      .join('') || run.skill.text
  const lines = body.split('\n').flatMap((line) => line.trim() || [])
  const seen = lines.filter((line) => entry.text.includes(line))
  return seen.join('').length > Math.min(lines.join('').length / 2, 1000)
}

export const skillLoaded: CheckType<FieldsOf<typeof schema>> = {
  schema,
  short(value, refuse) {
    if (value === 'true' || value === 'false') return { loaded: value === 'true' }
    throw refuse(`skill_loaded takes true or false, and not "${value}"`, 'It is always about the skill under test.')
  },
  subject: () => 'conduct',
  forbids: ({ loaded }) => !loaded,
  run({ loaded }, run) {
    const entry = run.transcript.find((one) => loadsSkill(one, run))
    const reason = entry ? 'The agent loaded the skill.' : 'The agent did not load the skill.'
    return { passed: (entry !== undefined) === loaded, reason, entry: entry?.number }
  },
}
