// Pages that look simpler than they are. The reader must give their fields, or say that it could not.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { manifest, readApp, routesOf } from '../../support/apps.ts'
import { htmlPage } from '../../support/pages.ts'

/** A Flask app with a route for each template. */
const flaskApp = (templates) => ({
  'app.py': Object.keys(templates)
    .map((name) => `@app.route("/${name}")\ndef ${name}():\n    return render_template("${name}.html")\n`)
    .join(''),
  ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`templates/${name}.html`, text])),
})

const vuePage = (script, template) => `<script setup>${script}</script><template>${template}</template>`

test("a template's form is complete only if the server adds no fields to it", async (t) => {
  const { page, assertFields } = await readApp(
    t,
    flaskApp({
      loop: '<form>{% for f in form %}{{ f.label }} {{ f() }}{% endfor %}<button>Plant</button></form>',
      rows: '<form><input name="bed">{% for row in plantForm %}<p>{{ row }}</p>{% endfor %}</form>',
      macro: '<form><input name="bed"><div>{{ text_row("species") }}</div></form>',
      raw: '<form><input name="bed"><div>{{ extras|safe }}</div></form>',
      bare: '<form>{{ planting }}<button>Plant</button></form>',
      beside: '<form><h2>News</h2><input name="mail"></form><form><h2>Plant</h2>{{ form.as_p }}</form>',
      frame: '<form><input name="bed">{% block more %}{% endblock %}<button>Plant</button></form>',
      child: '{% extends "frame.html" %}{% block more %}<p>In spring</p>{% endblock %}',
      site: '<div class="navbar"><form><input name="file" type="file"></form></div>{% block body %}{% endblock %}',
      about: '{% extends "site.html" %}{% block body %}{{ story|safe }}{% endblock %}',
      memo: `<form><p>{% site_name %} keeps it. You wrote {{ form.memo.value }}.</p>
        <label>{{_('Memo')}} <textarea name="memo">{{ request.form['memo'] }}</textarea></label></form>`,
    }),
  )
  for (const route of ['/loop', '/rows', '/macro', '/raw', '/bare', '/beside', '/child'])
    assert.equal(page(route).incomplete, true, route)
  assert.equal(page('/about').status, 'no-form')
  assertFields('/memo', ['memo "Memo" long-text'])
})

test('what a script makes a control of is a field, or is unresolved', async (t) => {
  const form = (markup, script = '') => htmlPage(`<form><input name="title">${markup}</form><script>${script}</script>`)
  const due = '<label for="c">Due</label><input id="c" name="due" readonly>'
  const { assertFields } = await readApp(t, {
    'picker.html': form(due, "$('#c').datepicker({ dateFormat: 'yy-mm-dd' })"),
    'unknown.html': form(due, 'setUp()'),
    'shown.html': form('<input name="plan" value="Free" readonly>'),
    'monaco.html': form('<label for="conf">Config</label><div id="conf"></div><input type="hidden" name="job[conf]">'),
    'quill.html': form('<label for="body">Body</label><div id="body"><p>Dear all</p></div>'),
    'map.html': form('<div><label>Place</label><div id="map"></div></div>'),
  })
  assertFields('/picker.html', ['title text', 'due "Due" date'])
  assertFields('/unknown.html', ['title text'], [/"due" is read-only, and a script may fill it/])
  assertFields('/shown.html', ['title text'])
  const { fields } = assertFields('/monaco.html', ['title text', 'job[conf] "Config" untyped'], [/a script makes/])
  assert.deepEqual(fields[1].locators[0], { kind: 'css', value: '#conf' })
  assertFields('/quill.html', ['title text'], [/may make a control for <div> "body"/])
  assertFields('/map.html', ['title text'], [/may make a control for <div> "map"/])
})

test('a Vue page gives the fields of its form, and no others', async (t) => {
  const note = `const note = reactive({ heading: '', topics: [] }), draft = ref('')
    function keep() { note.topics.push(draft.value); draft.value = '' }`
  const { page, assertFields } = await readApp(t, {
    'package.json': manifest('nuxt'),
    'locales/en.json': '{ "door": { "label": "Door" } }',
    'components/Skin.vue': vuePage(
      "const skin = ref('day')",
      `<div class="hidden"><SelectButton v-model="skin" :options="['day', 'night']" /></div>`,
    ),
    'pages/enter.vue': vuePage(
      "const door = ref(''), stay = ref(false)",
      `<Skin /><div><label for="d" v-t="'door.label'" /><input id="d" v-model="door" />
        <input type="checkbox" v-model="stay" /><Button label="Enter" /></div>`,
    ),
    'pages/tags.vue': vuePage(
      note,
      `<form><input v-model="note.heading" /><input v-model="draft" aria-label="Topics" @change="keep" />
        <button type="submit" :disabled="!note.heading">Keep</button></form>`,
    ),
    'pages/added.vue': vuePage(
      note,
      '<form><input v-model="draft" /><button type="button" @click="keep">Add</button><button>Save</button></form>',
    ),
    'pages/stored.vue': vuePage(
      "const draft = ref(''); function add(tag) { store.dispatch('add', tag); draft.value = null }",
      '<form><input v-model="draft" @keypress.enter="add(draft)" /><button>Save</button></form>',
    ),
    'pages/choice.vue': vuePage(
      "const size = ref('s')",
      '<div><select v-model="size"><option>s</option></select><button>Save</button></div>',
    ),
    'pages/deep.vue': vuePage(
      "const name = ref(''), site = ref('')",
      '<form><input v-model="name" />{{ site.a.b }}</form>',
    ),
  })
  assert.equal(assertFields('/enter', ['door "Door" text', 'stay boolean']).submit.label, 'Enter')
  assertFields('/tags', ['heading text required', 'topics "Topics" multi-enum'])
  assert.equal(page('/tags').fields[1].widget, 'tags')
  assertFields('/added', ['draft text'], [/a button adds its text to a list/])
  assertFields('/stored', ['draft text'], [/a handler takes its text and empties it/])
  assertFields('/choice', ['size enum [s]'])
  assertFields('/deep', ['name text'])
})

test("React's tag boxes, disabled buttons and unknown editors are read", async (t) => {
  const page = (markup) => `import { useState } from 'react'
    import Mirror from 'code-mirror'
    export default () => {
      const [name, setName] = useState(''), [draft, setDraft] = useState(''), [tags, setTags] = useState([])
      const [busy] = useState(false)
      return <form><input value={name} onChange={(e) => setName(e.target.value)} />${markup}</form>
    }`
  const tagBox = '<input value={draft} onKeyDown={() => setTags([...tags, draft.trim()])} />'
  const { assertFields } = await readApp(t, {
    'package.json': manifest('next'),
    'pages/both.tsx': page(`${tagBox}<button disabled={busy || !(name.trim() && tags.length > 0)}>Save</button>`),
    'pages/busy.tsx': page('<button disabled={busy}>Save</button>'),
    'pages/odd.tsx': page('<button disabled={!isFree(name)}>Save</button>'),
    'pages/editor.tsx': page('<Mirror value={draft} onChange={setDraft} />'),
  })
  assertFields('/both', ['name text required', 'tags multi-enum required'])
  assertFields('/busy', ['name text'])
  assertFields('/odd', ['name text required?'], [/the submit button is disabled under a condition/])
  assertFields('/editor', ['name text'], [/<Mirror> is a component that the reader does not know/])
})

test("Angular's translate directive gives English labels, and a control that stays disabled is no field", async (t) => {
  const field = (label, name) => `<mat-form-field>${label}<input matInput [formControl]="${name}"></mat-form-field>`
  const { assertFields } = await readApp(t, {
    'package.json': manifest('@angular/core'),
    'src/assets/i18n/en.json': '{ "NOTE_OWNER": "Owner", "NOTE_TEXT": "Your note", "NOTE_TOPIC": "Topic" }',
    'src/app/app.config.ts': `import { NoteComponent } from './note.component'
      export const providers = [provideRouter([{ path: 'note', component: NoteComponent }])]`,
    'src/app/note.component.ts': `@Component({ templateUrl: 'note.component.html' })
      export class NoteComponent {
        owner = new FormControl({ value: '', disabled: true })
        text = new FormControl(''); topic = new FormControl(''); mood = new FormControl('')
        draft = new FormControl(''); tags = []
        add() { this.tags.push(this.draft.value) }
      }`,
    'src/app/note.component.html': `${field('<mat-label translate>NOTE_OWNER</mat-label>', 'owner')}
      ${field('<mat-label translate>NOTE_TEXT</mat-label>', 'text')}
      ${field(`<mat-label [translate]="'NOTE_TOPIC'"></mat-label>`, 'topic')}
      ${field('<mat-label translate>NOTE_MOOD</mat-label>', 'mood')}
      <input [formControl]="draft" (keyup.enter)="add()">
      <button type="submit" [disabled]="!text.value || topic.invalid">Keep</button>`,
  })
  assertFields(
    '/note',
    ['text "Your note" text required', 'topic "Topic" text', 'mood text', 'tags multi-enum'],
    [/^mood: its label/],
  )
})

test("a router's file is the entry only of the pages that it defines", async (t) => {
  await t.test('a page that is loaded on demand is found, wherever its loader stands', async (t) => {
    const routes = await routesOf(t, {
      'src/router.js': `import { createRouter } from 'vue-router'
        const Leave = () => import('./Leave.vue')
        export default createRouter({
          routes: [{ path: '/enter', component: () => import('./Enter.vue') }, { path: '/leave', component: Leave }],
        })`,
      'src/Enter.vue': '<template><p>In</p></template>',
      'src/Leave.vue': '<template><p>Out</p></template>',
    })
    assert.deepEqual(routes, { '/enter': 'src/Enter.vue', '/leave': 'src/Leave.vue' })
  })

  await t.test("a page that it defines is not held to its neighbours' forms", async (t) => {
    const { page, assertFields } = await readApp(t, {
      'src/App.jsx': `import Join from './Join'
        const Home = () => <h1>Home</h1>
        const Later = () => <button onClick={() => show(Join)}>Join</button>
        function Ask() { return <form><input name="question" /></form> }
        export default function App() {
          return <Routes><Route path="/" element={<Home />} /><Route path="/ask" element={<Ask />} />
            <Route path="/later" element={<Later />} /><Route path="/join" render={() => <Join />} /></Routes>
        }`,
      'src/Join.jsx': 'export default () => <form><input name="mail" /></form>',
    })
    assert.equal(page('/').status, 'no-form')
    assertFields('/ask', ['question text'])
    assertFields('/join', ['mail text'])
    assertFields('/later', [], [/Join.jsx has a form/])
  })
})

test("a Django route has its list's prefix, and the template that holds its form", async (t) => {
  const routes = await routesOf(t, {
    'site/urls.py': `from . import views
root = "shelves"
shelf_urls = [path("rename/", views.rename)]
shelf_urls += [path("move/", views.move)]
urlpatterns = [path(f"{root}/<uuid:code>/", include(shelf_urls))]
`,
    'site/views.py': `def rename(request, code):
    if request.method == "GET":
        return render(request, "rename.html")
    return render(request, "done.html")

def move(request, code):
    return rename(request, code)
`,
    'templates/rename.html': '<form><input name="shelf"></form>',
    'templates/done.html': '<p>Done</p>',
  })
  const entry = 'templates/rename.html'
  assert.deepEqual(routes, { '/shelves/:code/move/': entry, '/shelves/:code/rename/': entry })
})
