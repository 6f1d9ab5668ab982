import assert from 'node:assert/strict'
import { join, resolve } from 'node:path'
import { PROJECT, writeFiles } from '../support/sandbox.ts'
import { medians, ratio, withSandbox } from './measure.ts'

const SECTION = `## A step

Read the input, check each record against the rules, and write down what differs. See [the top](#overview).

\`\`\`sh
git log --oneline --since yesterday | head -n 20
\`\`\`

- Keep the order of the records, and say so when one is missing.
`

/** About 5 KB and 160 lines, with the frontmatter of a skill that uses a host's features. */
const skillFor = (name) => `---
name: ${name}
description: "Checks the records of ${name} against the house rules. Use when: a report is due, or a total looks wrong."
license: MIT
allowed-tools: [Read, Grep]
requires:
  bins: [git]
metadata:
  version: "1.0"
---

# Overview

${`${SECTION}\n`.repeat(18)}`

/** The baseline is given the folders, and does no search of its own. */
const ONLY_PARSE = `const fs = require('node:fs')
const matter = require('${join(PROJECT, 'node_modules/gray-matter')}')
for (const name of fs.readdirSync('large')) matter(fs.readFileSync('large/' + name + '/SKILL.md', 'utf8'), {})`

export const validate = () =>
  withSandbox({}, async (box) => {
    for (const [dir, count] of Object.entries({ small: 200, large: 2000 })) {
      const names = Array.from({ length: count }, (_, index) => `skill-${index}`)
      writeFiles(join(box.repo, dir), Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillFor(name)])))
    }
    const [parse, large, small] = await medians(11, [
      () => box.run(['-e', ONLY_PARSE], { program: [process.execPath] }),
      () => box.run(['validate', 'large', '--json']),
      () => box.run(['validate', 'small', '--json']),
    ])
    return [
      ratio('validate 2,000 skills, against gray-matter alone', large, parse, 3),
      ratio('validate 2,000 skills, against 200', large, small, 10),
    ]
  })

/** Reads every file of every skill, and parses each frontmatter. */
const READ_ALL = `const fs = require('node:fs')
const matter = require('${join(PROJECT, 'node_modules/gray-matter')}')
function walk(dir, inSkill) {
  const entries = fs.readdirSync(dir, { withFileTypes: true })
  inSkill ||= entries.some((entry) => entry.name === 'SKILL.md')
  for (const entry of entries) {
    const path = dir + '/' + entry.name
    if (entry.isDirectory() && entry.name !== '.git' && entry.name !== 'node_modules') walk(path, inSkill)
    if (!entry.isFile() || !inSkill) continue
    const text = fs.readFileSync(path, 'utf8')
    if (entry.name === 'SKILL.md') try { matter(text, {}) } catch {}
  }
}
walk(process.argv[1], false)`

/** Other people's skills with their bundled files, from the folder that SKILLS_DIR names. */
export async function realSkills() {
  if (!process.env.SKILLS_DIR) {
    console.log('Real skills were not measured. Set SKILLS_DIR to a folder of them.')
    return []
  }
  const dir = resolve(process.env.INIT_CWD ?? '', process.env.SKILLS_DIR)
  return withSandbox({}, async (box) => {
    const validating = () => box.run(['validate', dir, '--json', '--no-config'])
    const { results, error } = JSON.parse((await validating()).stdout)
    assert.ok(results, error?.message)
    const [read, ours] = await medians(11, [
      () => box.run(['-e', READ_ALL, dir], { program: [process.execPath] }),
      // Some real skills have errors, for which the exit code is 1.
      () => validating().then((result) => ({ ...result, code: result.code === 1 ? 0 : result.code })),
    ])
    return [ratio(`validate ${results.length} real skills, against reading them`, ours, read, 3)]
  })
}
