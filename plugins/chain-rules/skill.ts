import { join } from 'node:path'
import type { HookContext } from '../../hooks/plugin.ts'
import type { SkillValidation } from '../../hooks/skill.ts'
import { collectFindings } from '../../lib/chains/check/check.ts'
import { chainFilesIn } from '../../lib/chains/file/folders.ts'
import { openLibrary } from '../../lib/chains/file/library.ts'

/** Puts a skill's chains through `chainValidate`, and reports what is found as the skill's own. */
export async function checkChainsOf(
  { skill, report, validateChain }: SkillValidation,
  ctx: HookContext,
): Promise<void> {
  const library = openLibrary(ctx)
  const own = new Set(skill.files.map((file) => join(skill.dir, file)))
  for (const path of chainFilesIn(skill.dir)) {
    for (const { column, ...finding } of await collectFindings(library.at(path), library, validateChain, ctx)) {
      // The skill's own rules check the links in its Markdown files.
      const isKnown = finding.rule === 'chain-dead-link' && finding.file.endsWith('.md') && own.has(finding.file)
      if (!isKnown) report({ ...finding, column: column ?? undefined })
    }
  }
}
