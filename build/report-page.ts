import { build } from 'rolldown'

const BANNER = '/* Bundles Preact and Anser, under the MIT licence. See THIRD-PARTY-NOTICES.txt in skillwright. */'

/** The script of the HTML report, and the modules that are in it. */
export async function reportPage(): Promise<{ code: string; moduleIds: string[] }> {
  const { output } = await build({
    input: 'plugins/reports/page/main.tsx',
    tsconfig: 'plugins/reports/page/tsconfig.json',
    write: false,
    output: { format: 'iife', minify: true, comments: false },
  })
  const [{ code, moduleIds }] = output
  if (/<\/script|<!--/i.test(code)) throw new Error("The report's script has text that would end its element")
  return { code: `${BANNER}\n${code}`, moduleIds }
}
