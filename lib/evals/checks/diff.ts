import { flag, text } from '../../../hooks/shapes.ts'
import { isMasked } from '../../core/secrets/mask.ts'
import { type CheckType, type FieldsOf, fields } from './define.ts'
import { describeWanted, maskedIn, patternOf, search, verifyWanted, wantedFields } from './search.ts'
import { diffFiles, readDiff } from './unified-diff.ts'
import { verifyInside, verifyWatched } from './workspace-files.ts'

const schema = fields([], { path: text, empty: flag, ...wantedFields })

export const diff: CheckType<FieldsOf<typeof schema>> = {
  schema,
  verify(check, refuse) {
    verifyInside(check.path, refuse)
    verifyWatched(check.path, refuse)
    if (check.empty === undefined) return verifyWanted(check, refuse)
    const other = Object.keys(wantedFields).find((key) => key in check)
    if (other) throw refuse(`"empty" cannot go with "${other}"`, 'Give each a check of its own.')
  },
  subject: () => 'files',
  forbids: ({ empty, match }) => empty === true || match === 'not_contains',
  async run(check, run) {
    const { path, empty, match = 'contains' } = check
    if (empty !== undefined) {
      for await (const first of diffFiles(run, path))
        return { passed: !empty, reason: `The run changed ${first.path}.`, file: first.path }
      return { passed: empty, reason: `The run changed nothing${path ? ` at ${path}` : ''}.` }
    }
    const name = path ? `the diff of ${path}` : 'the diff'
    const changes = await readDiff(run, path)
    const { cited } = search(changes, patternOf(check))
    if (!cited && isMasked(changes)) throw maskedIn(name)
    const reason = `${describeWanted(check)} is ${cited ? 'in' : 'not in'} ${name}.`
    return { passed: (cited !== undefined) === (match === 'contains'), reason, quote: cited?.quote }
  },
}
