// The last look for secrets before a skill leaves this machine. It is slower than `validate`'s, and opens every file.

import { lintSource } from '@secretlint/core'
import { rules as preset } from '@secretlint/secretlint-rule-preset-recommend'
import type { Context } from '../../core/context.ts'
import { contentsOf, readingsOf } from '../../core/secrets/contents.ts'
import { credentialKind, hasCredentialName } from '../../core/secrets/credential-files.ts'
import { byLine, isExcused, isPlaceholder, looksRandom, secretSpans } from '../../core/secrets/patterns.ts'
import { secretsOf } from '../../core/secrets/secrets.ts'
import type { Fault } from '../read/fault.ts'
import { SECRET_HINTS } from '../secret-hints.ts'

const CONFIG = {
  rules: preset
    // That rule lets a comment in a file switch the search off. Our own mark, for one line, is not-a-secret.
    .filter(({ meta }) => meta.id !== '@secretlint/secretlint-rule-filter-comments')
    .map((rule) => ({ id: rule.meta.id, rule })),
}

/** The preset takes the `user:password@` of any manual for a secret, so an address counts only with a real password. */
function isMadeUp(found: string): boolean {
  const password = /:\/\/[^\s:/@]{0,100}:([^\s@]{1,500})@/.exec(found)?.[1]
  return password === undefined ? isPlaceholder(found) : isPlaceholder(password) || !looksRandom(password)
}

async function presetSpans(text: string): Promise<{ kind: string; start: number }[]> {
  const source = { content: text, filePath: 'file.txt', ext: '.txt', contentType: 'text' as const }
  const { messages } = await lintSource({ source, options: { config: CONFIG, noPhysicFilePath: true } })
  return messages
    .filter(({ range: [start, end] }) => !isMadeUp(text.slice(start, end)) && !isExcused(text, start))
    .map(({ messageId, range: [start] }) => ({ kind: `a secret (secretlint's ${messageId})`, start }))
}

export interface Search {
  faults: Fault[]
  /** The archives that could not be opened, each with why. */
  unread: string[]
}

/** Searches the files of a package, by their paths in the skill. */
export async function searchPackage(files: Map<string, Buffer>, ctx: Context): Promise<Search> {
  const search: Search = { faults: [], unread: [] }
  for (const [file, bytes] of files) {
    ctx.signal.throwIfAborted()
    for (const content of contentsOf(bytes)) {
      const { member, unread } = content
      const subject = member ? `${member}, in this archive,` : 'This'
      const report = (kind: string, hint: string, line?: number) =>
        search.faults.push({ rule: 'secret', file, line, message: `${subject} looks like ${kind}`, hint })
      if (unread) search.unread.push(`${[file, member].filter(Boolean).join('/')} (${unread})`)
      const texts = readingsOf(content)
      const kind = hasCredentialName(member || file) ? 'a credential file' : texts.map(credentialKind).find(Boolean)
      if (kind) {
        report(kind, SECRET_HINTS.file)
        continue
      }
      for (const text of texts) {
        const spans = [...secretSpans(text), ...secretsOf(ctx).findCertain(text), ...(await presetSpans(text))]
        const hasLines = member === '' && texts.length === 1
        for (const found of byLine(text, spans))
          report(found.kind, hasLines ? SECRET_HINTS.line : SECRET_HINTS.file, hasLines ? found.line : undefined)
        if (spans.length > 0) break
      }
    }
  }
  return search
}
