import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Context, commandLine, type Outcome } from '../../core/context.ts'
import { UserError } from '../../core/errors.ts'
import { warnOfLink, withRealPath, writablePath } from '../../core/files/links.ts'
import { expandPath, realPath } from '../../core/files/paths.ts'
import { fillTemplate } from '../../core/files/template.ts'
import { writeAtomic } from '../../core/files/write.ts'
import { askToOverwrite } from '../../core/next.ts'
import { didYouMean } from '../../core/text/suggest.ts'
import { readCollection } from '../catalog/collected.ts'
import { shortPath } from '../check/findings-text.ts'
import type { CreateFields } from '../output-schema.ts'
import { formatSkill } from '../read/frontmatter.ts'
import { SKILL_FILE, skillFileAmong } from '../skill-file.ts'
import { characterCount, MAX_DESCRIPTION_CHARACTERS, nameFault, nameHint } from '../spec.ts'

export interface CreateInput {
  name: string
  pattern?: 'workflow' | 'task' | 'reference'
  description?: string
  resources?: string[]
  context?: 'inline' | 'fork'
  path?: string
  overwrite?: boolean
}

const SCENARIO = 'evals/happy-path.md'

/** The first file of each kind of resource, and what the body says of it. */
const RESOURCES = new Map([
  ['scripts', { file: 'scripts/run.sh', use: 'run it; there is no need to read it' }],
  ['references', { file: 'references/details.md', use: 'read it when the steps above are not enough' }],
  ['assets', { file: 'assets/template.md', use: 'copy it as the start of the output' }],
])

function chooseResources({ resources = [], pattern }: CreateInput) {
  const kinds = resources
    .flatMap((list) => list.split(','))
    .map((kind) => kind.trim())
    .filter(Boolean)
  const unknown = kinds.find((kind) => !RESOURCES.has(kind))
  if (unknown)
    throw new UserError('usage', `--resources cannot hold "${unknown}"`, {
      hint: didYouMean(unknown, [...RESOURCES.keys()]),
    })
  // That pattern is an index to its references.
  if (pattern === 'reference') kinds.push('references')
  return [...RESOURCES].filter(([kind]) => kinds.includes(kind)).map(([, resource]) => resource)
}

function chooseDescription(given: string | undefined): string {
  const description = given?.replace(/\s+/g, ' ').trim() ?? 'TODO: say what this skill does, and when to use it.'
  const length = characterCount(description)
  if (length > 0 && length <= MAX_DESCRIPTION_CHARACTERS) return description
  throw new UserError('usage', `--description has ${length} characters`, {
    hint: `Use from 1 to ${MAX_DESCRIPTION_CHARACTERS}.`,
  })
}

/** The files of a new skill, by path. */
function draft(input: CreateInput): Map<string, string> {
  const { name, pattern = 'workflow', context } = input
  const title = name.replaceAll('-', ' ').replace(/^./u, (letter) => letter.toUpperCase())
  const template = (file: string) => fillTemplate(`skill/${file}`, { title })
  const resources = chooseResources(input)
  const links = resources.map(({ file, use }) => `- [${file}](${file}): ${use}.\n`)
  const body = `\n${template(`${pattern}.md`)}${links.length > 0 ? `\n## Resources\n\n${links.join('')}` : ''}`
  // Inline is every host's default, and the key would only fail the open spec.
  const frontmatter = {
    name,
    description: chooseDescription(input.description),
    ...(context === 'fork' && { context }),
  }
  const others = [SCENARIO, ...resources.map(({ file }) => file)]
  return new Map([
    [SKILL_FILE, formatSkill(frontmatter, body)],
    ...others.map((file) => [file, template(file)] as const),
  ])
}

/** Writes a new skill's folder. `--overwrite` replaces its SKILL.md, and no other file. */
export async function createSkill(input: CreateInput, ctx: Context): Promise<Outcome<CreateFields>> {
  const { name } = input
  const fault = nameFault(name)
  if (fault)
    throw new UserError('skill.bad-name', `The name ${JSON.stringify(name)} ${fault}`, { hint: nameHint(name) })
  const files = draft(input)
  const dir = join(input.path === undefined ? ctx.config.skills.projectDir : expandPath(input.path, ctx.cwd), name)
  const existing = existsSync(dir) ? skillFileAmong(readdirSync(dir)) : undefined
  const fields: CreateFields = { name, path: join(dir, existing ?? SKILL_FILE), dir, files: [] }
  if (existing && !input.overwrite) {
    const ask = `May I replace ${withRealPath(fields.path, ctx.root, dir)}? The skill's other files would be kept.`
    return { fields, next: await askToOverwrite(ctx, `There is already a skill at ${dir}.`, ask) }
  }
  const others = [...files.keys()].filter((file) => file !== SKILL_FILE && !existsSync(join(dir, file)))
  // The SKILL.md goes last, so that an interrupted command leaves no half of a skill, and can be run again.
  const paths = new Map([
    ...others.map((file) => [file, writablePath(dir, file)] as const),
    [SKILL_FILE, realPath(fields.path)],
  ])
  for (const [file, path] of paths) {
    const content = files.get(file) ?? ''
    mkdirSync(dirname(path), { recursive: true })
    writeAtomic(path, content, { mode: content.startsWith('#!') ? 0o755 : undefined })
  }
  fields.files = [SKILL_FILE, ...others]
  warnOfLink(fields.path, ctx, dir)
  const place = shortPath(dir, ctx.cwd)
  const namesake = (await readCollection(0, ctx)).find(
    (entry) => entry.name === name && realPath(entry.skill.dir) !== realPath(dir),
  )
  if (namesake)
    ctx.log.warn(
      `${shortPath(namesake.skill.dir, ctx.cwd)} has this name too. Give ${place} by its path, or rename it.`,
    )
  const text = [
    `Wrote ${place}: ${fields.files.join(', ')}`,
    `Fill in each TODO, then check it with: ${commandLine(ctx, 'validate', place)}`,
  ]
  return { fields, text: text.join('\n') }
}
