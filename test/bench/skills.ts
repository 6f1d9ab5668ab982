import { join } from 'node:path'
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
