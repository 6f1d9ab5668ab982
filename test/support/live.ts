import assert from 'node:assert/strict'
import { fileAt } from './libraries.ts'
import { siteBox } from './site.ts'

export const post = (fields, attributes = '') =>
  `<!doctype html><title>Form</title><form method="post" action="/save" ${attributes}>${fields}<button>Save</button></form>`

export const input = (name, attributes = '') =>
  `<p><label>${name[0].toUpperCase()}${name.slice(1)} <input name="${name}" ${attributes}></label></p>`

export const json = (body, status = 200) => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
})

/** An app that has no source in the project. `pages` can be changed, and `answer` replies to what is posted. */
export async function liveBox(t, pages, files = {}) {
  const box = await siteBox(t, files, (request) => {
    if (request.method !== 'GET') return box.answer(request)
    const page = pages[request.url.split('?')[0]]
    return typeof page === 'function' ? page(request) : (page ?? fileAt(request.url.split('?')[0]))
  })
  const { url } = box.site
  return Object.assign(box, {
    answer: () => 'Saved',
    live: (path, name, ...flags) => box.json(['generate', '--live', '--url', url + path, '--name', name, ...flags]),
    /** Makes a skill, and gives its fields by key. */
    async fieldsOf(path, name = 'form', ...flags) {
      const { code, json } = await box.live(path, name, ...flags)
      assert.equal(code, 0, JSON.stringify(json))
      return Object.fromEntries(box.page(name).fields.map((field) => [field.key, field]))
    },
    fill: (name, values, ...flags) =>
      box.json([
        'fill',
        name,
        '--url',
        url,
        '--wait',
        '1',
        '--values',
        typeof values === 'string' ? values : JSON.stringify(values),
        ...flags,
      ]),
    submit: (name, values, ...flags) => box.fill(name, values, '--submit', ...flags),
    verify: (name, ...flags) => box.json(['verify', name, '--url', url, '--wait', '1', ...flags]),
    bodies: () => box.site.writes.map(({ body }) => body),
  })
}
