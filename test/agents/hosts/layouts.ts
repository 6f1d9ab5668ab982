// Lays skills out in a sandbox. Each function gives the paths of the skills' files that it wrote.

import { appendFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { skillText, writeFiles } from '../../support/sandbox.ts'
import { COMMANDS, OPENAI_FILES, PLACES, TEXTS } from './awkward-skills.ts'

function writeSkills(dir, entries) {
  writeFiles(dir, Object.fromEntries(entries))
  return entries.map(([file]) => join(dir, file))
}

const plain = (name, description) => [`${name}/SKILL.md`, skillText(name, 'The body.', description)]
const filled = (name, text) => (typeof text === 'function' ? text(name) : text.replaceAll('NAME', name))

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true })
  symlinkSync(target, path)
}

/** Every awkward skill, in one folder of skills. */
export function layOutAwkward(box, dir) {
  for (const [name, text] of Object.entries(OPENAI_FILES)) writeFiles(dir, { [`${name}/agents/openai.yaml`]: text })
  const outside = join(box.dir, 'outside')
  writeSkills(outside, [plain('linked-folder'), plain('linked-file'), plain('linked-deep')])
  link(join(outside, 'linked-folder'), join(dir, 'linked-folder'))
  link(join(outside, 'linked-file/SKILL.md'), join(dir, 'linked-file/SKILL.md'))
  link(join(outside, 'linked-deep'), join(dir, 'group/linked-deep'))
  link('plain', join(dir, 'second-way'))
  const stored = ['pack/via-link', '.store/via-hidden', 'outer/via-outer']
  for (const place of stored) link(place, join(dir, basename(place)))
  link('moved-away', join(dir, 'dangling'))
  link('moved-away', join(dir, 'dangling-file/SKILL.md'))
  writeFiles(dir, { 'flat.md': skillText('flat'), 'kit/.claude-plugin/plugin.json': '{ "name": "tools" }' })
  return [
    ...['linked-folder', 'linked-file', 'group/linked-deep', 'dangling-file'].map((name) =>
      join(dir, name, 'SKILL.md'),
    ),
    ...writeSkills(dir, [
      ...Object.entries(TEXTS).map(([name, text]) => [`${name}/SKILL.md`, filled(name, text)]),
      ...Object.keys(OPENAI_FILES).map((name) => plain(name)),
      ...PLACES.map((file) => [file, skillText(basename(dirname(file)).replace('.', ''))]),
      ...stored.map((place) => [`${place}/SKILL.md`, skillText(basename(place))]),
      ['outer/templates/SKILL.md', skillText('template')],
      ...['twin', 'twin-a', 'twin-b'].map((copy) => [
        `${copy}/SKILL.md`,
        skillText('twin', 'The body.', `In ${copy}.`),
      ]),
      ...['same', 'same-again'].map((copy) => [`${copy}/SKILL.md`, skillText('same')]),
    ]),
  ]
}

const EVERY_FOLDER = [
  'skills',
  '.opencode/skill',
  '.config/opencode/skill',
  ...['.agents', '.claude', '.codex', '.gemini', '.opencode', '.config/opencode', '.github', '.copilot'].map(
    (dir) => `${dir}/skills`,
  ),
]

const basesOf = ({ dir, home, repo }) => ({ above: dir, home, repo, sub: join(repo, 'sub') })

const foldersIn = (box, folders) =>
  Object.entries(basesOf(box)).flatMap(([base, path]) =>
    folders.map((folder) => ({ label: `${base}-${folder}`.replace(/\W+/g, '-'), dir: join(path, folder) })),
  )

/** A skill, a hidden one and a command wherever any host may look: above the project, at home, and at two levels. */
export function layOutEverywhere(box) {
  for (const { label, dir } of foldersIn(box, ['.claude/commands']))
    writeFiles(dir, { [`${label}.md`]: `Does ${label}.`, 'everywhere.md': `From ${label}.` })
  for (const [name, text] of Object.entries(COMMANDS))
    writeFiles(box.repo, { [`.claude/commands/${name}`]: filled(basename(name, '.md').toLowerCase(), text) })
  return foldersIn(box, EVERY_FOLDER).flatMap(({ label, dir }) =>
    writeSkills(dir, [plain(label), [`.hidden-${label}/SKILL.md`, skillText(`hidden-${label}`)]]),
  )
}

/** For each pair of the folders, a skill that is in both. Then pairs of which one is broken, or only for the user. */
export function layOutRivals(box, folders) {
  const places = foldersIn(box, folders).filter(({ label }) => !label.startsWith('above'))
  const pairs = places.flatMap((first, at) => places.slice(at + 1).map((second) => [first, second]))
  const faults = { broken: 'description: [', manual: 'description: Manual.\ndisable-model-invocation: true' }
  const [home, repo] = [box.home, box.repo].map((base) => join(base, folders[0]))
  const unequal = Object.entries(faults).flatMap(([fault, keys]) =>
    Object.entries({ home: [home, repo], repo: [repo, home] }).flatMap(([base, [faulty, sound]]) => {
      const name = `${fault}-in-${base}`
      return [
        ...writeSkills(faulty, [[`${name}/SKILL.md`, `---\nname: ${name}\n${keys}\n---\n`]]),
        ...writeSkills(sound, [plain(name)]),
      ]
    }),
  )
  const equal = pairs.flatMap((pair, at) =>
    pair.flatMap(({ label, dir }) => writeSkills(dir, [plain(`rival-${at}`, `From ${label}.`)])),
  )
  return [...equal, ...unequal]
}

/** Skills that each host's settings switch off, in the ways that it has. */
export function layOutSwitchedOff(box, dir, cwd) {
  const addTo = (base, file, more) => {
    const settings = existsSync(join(base, file)) ? JSON.parse(box.read(base, file)) : {}
    writeFiles(base, { [file]: JSON.stringify({ ...settings, ...more }) })
  }
  addTo(box.home, '.claude/settings.json', { skillOverrides: { 'off-at-home': 'off', 'on-again': 'off' } })
  addTo(cwd, '.claude/settings.json', { skillOverrides: { 'off-here': 'user-invocable-only', brief: 'name-only' } })
  addTo(cwd, '.claude/settings.local.json', { skillOverrides: { 'on-again': 'on' } })
  addTo(box.repo, '.claude/settings.json', { skillOverrides: { 'off-in-root': 'off' } })
  addTo(box.repo, '.claude/settings.local.json', { skillOverrides: { 'off-in-local': 'off' } })
  addTo(box.home, '.gemini/settings.json', { skills: { disabled: ['off-at-home', 'OFF-IN-ROOT'] } })
  addTo(cwd, '.gemini/settings.json', { skills: { disabled: ['off-here'] } })
  addTo(box.home, '.copilot/settings.json', { disabledSkills: ['off-at-home', 'OFF-IN-ROOT'] })
  addTo(box.home, '.config/opencode/opencode.json', {
    permission: { skill: { 'off-at-*': 'deny', 'on-again': 'deny' } },
  })
  addTo(box.repo, 'opencode.json', {
    permission: { skill: { 'off-in-root': 'deny', 'on-again': 'allow', '{brief,plain}': 'deny' } },
  })
  addTo(cwd, '.opencode/opencode.jsonc', { permission: { skill: { 'off-here': 'deny', brief: 'ask' } } })
  const entries = [
    'name = "off-at-home"\nenabled = false',
    `path = "${join(dir, 'off-here/SKILL.md')}"\nenabled = false`,
    'name = "on-again"\nenabled = false',
    'name = "on-again"\nenabled = true',
  ]
  mkdirSync(join(box.home, '.codex'), { recursive: true })
  appendFileSync(
    join(box.home, '.codex/config.toml'),
    entries.map((entry) => `\n[[skills.config]]\n${entry}\n`).join(''),
  )
  const names = ['off-at-home', 'off-here', 'off-in-root', 'off-in-local', 'on-again', 'brief']
  return writeSkills(
    dir,
    names.map((name) => plain(name)),
  )
}

/** More skills than any host has room for, of several lengths and scripts, in the project and at home. */
export function layOutCrowd(box, folder) {
  const texts = ['Long. '.repeat(150), 'Short.', '笔记ノート노트，'.repeat(30), `Quotes "it" & <b>it</b>. `.repeat(12)]
  const crowd = (base, count) =>
    Array.from({ length: count }, (_, at) => plain(`${base}-${at}-`.padEnd(60, 'x'), texts[at % texts.length].trim()))
  return [
    ...writeSkills(join(box.repo, 'sub', folder), crowd('project', 40)),
    ...writeSkills(join(box.home, folder), crowd('user', 130)),
  ]
}

/** So many folders that Codex stops among the skills which follow them. */
export function layOutManyFolders(dir) {
  for (let at = 0; at < 1985; at++) mkdirSync(join(dir, 'app/node_modules', `package-${at}`), { recursive: true })
  const names = Array.from({ length: 20 }, (_, at) => `late-${at}`)
  return writeSkills(
    join(dir, 'team/tools'),
    names.map((name) => plain(name)),
  )
}

/** A SKILL.md that lies directly in a folder of skills, beside a skill. */
export const layOutTopFile = (dir) => writeSkills(dir, [['SKILL.md', skillText('at-the-top')], plain('beside-it')])
