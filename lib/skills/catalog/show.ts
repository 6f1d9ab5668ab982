import { join, normalize } from 'node:path'
import type { Context, Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { readTextFile } from '../../core/text/decode.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { printable, withUnixLineEnds } from '../../core/text/text.ts'
import type { ShowFields } from '../output-schema.ts'
import { readBundledBytes } from '../read/bundled-text.ts'
import type { LoadedSkill } from '../read/load.ts'
import { MAX_SKILL_MEGABYTES } from '../skill-file.ts'
import { estimateTokens } from '../tokens.ts'
import { lineText } from './budget.ts'
import { resolveReadableSkill } from './installed.ts'
import { ownText } from './read-as.ts'

/** A bundled file's text; `undefined` if it is binary, over the size limit or unreadable. */
function readBundledText(dir: string, path: string): string | undefined {
  try {
    const bytes = readBundledBytes(dir, path)
    return bytes && withUnixLineEnds(readTextFile(join(dir, path), bytes))
  } catch {
    return undefined
  }
}

/** Only what a package would hold can be shown: no .env, and nothing outside the folder. */
function readResource(skill: LoadedSkill, name: string, resource: string): string {
  if (!skill.files.includes(resource)) {
    const listing = skill.files.length > 0 ? `Without the last argument, show lists its files.` : 'It has none.'
    const byName = skill.files.find((path) => path.endsWith(`/${resource}`))
    throw new UserError('skill.no-resource', `Skill "${name}" has no bundled file ${resource}`, {
      hint: didYouMean(byName ?? resource, skill.files, listing),
    })
  }
  const text = readBundledText(skill.dir, resource)
  if (text !== undefined) return text
  const message = `${resource} is not a readable text file of at most ${MAX_SKILL_MEGABYTES} MB`
  const hint = `Open it at ${join(skill.dir, resource)}. If it is text, save it as UTF-8.`
  throw new UserError('skill.not-text', message, { hint })
}

function render({ name, resource, content, tokens, resources }: ShowFields): string {
  const sizeOf = ({ bytes, tokens: count }: ShowFields['resources'][number]) =>
    count === null ? `${bytes} bytes` : `${count} tokens`
  const heading = [
    `${name}, in approximate tokens: catalog line ${tokens.catalog}, body ${tokens.body}, bundled files ${tokens.resources}`,
    ...resources
      .filter(({ path }) => resource === null || path === resource)
      .map((file) => `  ${file.path} (${sizeOf(file)})`),
  ]
  return printable(`${heading.join('\n')}\n\n${content}`)
}

/** The second tier of a skill, its body, or one file of the third. */
export async function showSkill(
  input: { name: string; resource?: string },
  ctx: Context,
): Promise<Outcome<ShowFields>> {
  const { name, skill } = await resolveReadableSkill(input.name, ctx)
  const resource = input.resource === undefined ? null : normalize(input.resource.replaceAll('\\', '/'))
  const body = skill.body.replace(/^\n+/, '')
  const content = resource === null ? body : readResource(skill, name, resource)
  const resources = skill.bundle.files.map((file) => {
    const text = readBundledText(skill.dir, file.path)
    return { path: file.path, bytes: file.size, tokens: text === undefined ? null : estimateTokens(text) }
  })
  const tokens = {
    catalog: estimateTokens(lineText({ name, text: ownText(skill) })),
    body: estimateTokens(body),
    resources: resources.reduce((sum, file) => sum + (file.tokens ?? 0), 0),
  }
  const fields = { name, path: skill.path, resource, content, tokens, resources }
  return { fields, text: render(fields) }
}
