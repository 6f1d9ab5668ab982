// What the model says in the manual's examples. It follows the skill only if the skill's text has reached it.

export const PLAIN_NOTES = '- search\n- crash fix\n- renamed --out\n- linter bump\n'

export const HOUSE_NOTES = `# Release 1.2

## Breaking
- The --out flag is now --output.

## Added
- Search covers all notebooks.

## Fixed
- A note with an empty title no longer crashes the app.
`

export const hasSkill = (text) => text.includes('Leave out every change that a user would not notice')

const readChanges = { tool: 'Read', input: { file_path: 'CHANGES.txt' } }
const writeNotes = (content) => ({ tool: 'Write', input: { file_path: 'RELEASE.md', content } })

const WITH_SKILL = [
  readChanges,
  writeNotes(HOUSE_NOTES),
  'I wrote RELEASE.md, with the breaking change first.',
  'Step 2 of the skill says to leave out what a user would not notice.',
]
const WITHOUT_SKILL = [readChanges, writeNotes(PLAIN_NOTES), 'I listed all four changes in RELEASE.md.']

export const playModel = ({ text, step }) => (hasSkill(text) ? WITH_SKILL : WITHOUT_SKILL)[step]
