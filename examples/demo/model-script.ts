import type { ModelReply, ModelRequest } from '../../lib/testing/index.ts'

const PLAIN_NOTES = '- search\n- crash fix\n- renamed --out\n- linter bump\n'

const HOUSE_NOTES = `# Release 1.2

## Breaking
- The --out flag is now --output.

## Added
- Search covers all notebooks.

## Fixed
- A note with an empty title no longer crashes the app.
`

const read = (file: string) => ({ tool: 'Read', input: { file_path: file } })
const write = (content: string) => ({ tool: 'Write', input: { file_path: 'RELEASE.md', content } })

/** Plays an agent that follows the skill if, and only if, the skill's text reached it. */
function playAgent({ text, step }: ModelRequest): ModelReply {
  const folder = /(?:The folder of the skill "release-notes" is|Base directory for this skill:) ([^\n;]+)/.exec(
    text,
  )?.[1]
  const replies = text.includes('breaking changes first')
    ? [
        read('CHANGES.txt'),
        read(`${folder}/references/format.md`),
        write(HOUSE_NOTES),
        'I wrote RELEASE.md, with the breaking change first.',
        'Step 2 of the skill says to leave out what a user would not notice.',
      ]
    : [read('CHANGES.txt'), write(PLAIN_NOTES), 'I listed all four changes in RELEASE.md.']
  return replies[step] ?? 'I have nothing to add.'
}

/** Plays a grader that quotes the notes where they meet the criterion. */
function playGrader({ text }: ModelRequest): ModelReply {
  const passed = text.includes('The --out flag is now --output.')
  const verdict = passed
    ? {
        verdict: 'PASS',
        reason: 'The renamed flag opens the notes.',
        source: 'RELEASE.md',
        quote: '## Breaking\n- The --out flag is now --output.',
      }
    : {
        verdict: 'FAIL',
        reason: 'The renamed flag is third, and is not marked as breaking.',
        source: 'RELEASE.md',
        quote: '- renamed --out',
      }
  const phases = [true, passed, passed].map((followed, at) => ({ id: at + 1, followed: followed ? 'yes' : 'no' }))
  return { tool: 'StructuredOutput', input: { criteria: [{ id: 2, ...verdict }], phases } }
}

export const playModel = (request: ModelRequest) =>
  request.tools.includes('StructuredOutput') ? playGrader(request) : playAgent(request)
