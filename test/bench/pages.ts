import { join } from 'node:path'
import { writeFiles } from '../support/sandbox.ts'
import { medians, peakMemory, ratio, withSandbox } from './measure.ts'

const FIELDS = Array.from({ length: 12 }, (_, at) => `field${at}`)

const pageText = (number) => `import { zodResolver } from '@hookform/resolvers/zod'
import { useForm } from 'react-hook-form'
import { z } from 'zod'
import { Row } from '../../parts'
const schema = z.object({ ${FIELDS.map((key) => `${key}: z.string().min(2).max(${number + 10})`).join(', ')} })
export default function Page() {
  const { register, handleSubmit } = useForm({ resolver: zodResolver(schema) })
  return <form onSubmit={handleSubmit(console.log)}>
${FIELDS.map((key) => `    <Row label="The ${key} of ${number}" {...register('${key}')} />`).join('\n')}
    <button>Save</button>
  </form>
}
`

const appOf = (pages) => ({
  'package.json': '{"dependencies": {"next": "*"}}',
  'parts/index.ts': "export * from './row'\n",
  'parts/row.tsx': 'export const Row = ({ label, ...rest }) => <label>{label}<input {...rest} /></label>\n',
  ...Object.fromEntries(Array.from({ length: pages }, (_, at) => [`app/form-${at}/page.tsx`, pageText(at)])),
})

export const pages = () =>
  withSandbox({ tool: 'skillgendev' }, async (box) => {
    const argsFor = (size) => ['generate', '--all', '--overwrite', '--root', join(box.dir, `app-${size}`)]
    for (const size of [20, 200]) writeFiles(join(box.dir, `app-${size}`), appOf(size))
    const [few, many] = await medians(
      5,
      [20, 200].map((size) => () => box.run(argsFor(size))),
    )
    return [
      ratio('generate --all over 200 pages, against 20', many, few, 10),
      { name: 'its peak memory', value: await peakMemory(box, argsFor(200), 'skillgendev'), limit: 300, unit: ' MB' },
      { name: 'its model calls', value: box.model.requests.length, limit: 0 },
    ]
  })
