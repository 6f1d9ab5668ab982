import { join } from 'node:path'
import type { HookPayload } from '../../hooks/inventory.ts'
import type { HookContext } from '../../hooks/plugin.ts'
import { checkChain } from '../../lib/chains/check/check.ts'
import { chainFilesIn } from '../../lib/chains/file/folders.ts'
import { openLibrary } from '../../lib/chains/file/library.ts'
import type { Context } from '../../lib/core/context.ts'

/** Puts a skill's chains through `chainValidate`, and reports what is found as the skill's own. */
export async function checkChainsOf({ skill, report }: HookPayload<'skillValidate'>, ctx: HookContext): Promise<void> {
  const library = openLibrary(ctx)
  const own = new Set(skill.files.map((file) => join(skill.dir, file)))
  for (const path of chainFilesIn(skill.dir)) {
    for (const { column, ...finding } of await checkChain(library.at(path), library, ctx as Context)) {
      // The skill's own rules check the links in its Markdown files.
      const isKnown = finding.rule === 'chain-dead-link' && finding.file.endsWith('.md') && own.has(finding.file)
      if (!isKnown) report({ ...finding, column: column ?? undefined })
    }
  }
}
