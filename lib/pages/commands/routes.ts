import type { Context, Outcome } from '../../core/context.ts'
import { unique } from '../../core/lists.ts'
import { createPacer } from '../../core/pace.ts'
import { columns, plural, printable } from '../../core/text/text.ts'
import { openApp } from '../app/app.ts'
import { findRoutes } from '../app/routes.ts'
import { hasForm, readForm } from '../sources/code.ts'
import { readSkillNames } from './command-lines.ts'

/** The app's pages, and whether each holds a form. */
export async function listRoutes(ctx: Context): Promise<Outcome> {
  const app = await openApp(ctx)
  const found = await findRoutes(app, ctx)
  const names = readSkillNames(found, ctx)
  const pace = createPacer(ctx.signal, 5)
  const routes = []
  for (const page of found) {
    await pace()
    const reading = await readForm(page, undefined, app, ctx)
    const { route, entry, framework } = page
    const form = { has_form: hasForm(reading), fields: reading.fields.length, complete: !reading.unresolved?.length }
    routes.push({ route, entry, framework, ...form, skill: names.get(route) })
  }
  const problems = unique([...app.problems, ...found.flatMap(({ entry }) => app.problemsWith(entry))])
  for (const problem of problems) ctx.log.warn(problem)
  const rows = routes.map(({ route, entry, has_form, fields, complete }) => {
    const form = `${fields > 0 ? plural(fields, 'field') : 'yes'}${complete ? '' : ', needs a model'}`
    return [route, has_form ? form : 'no', entry]
  })
  const none = `No routes were found in ${ctx.root}. Check --root, or use \`generate --route PATH --entry FILE\`.`
  return {
    fields: { routes, total: routes.length, problems },
    text: rows.length > 0 ? printable(columns([['ROUTE', 'FORM', 'ENTRY'], ...rows])) : none,
  }
}
