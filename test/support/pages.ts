import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { sandbox } from './sandbox.ts'

export const htmlPage = (body) => `<!doctype html>\n<html lang="en">\n<body>\n${body}\n</body>\n</html>\n`

export const CONTACT = htmlPage(`<h1>Contact us</h1>
<form method="post">
<label>Name <input name="name" required maxlength="40"></label>
<label>Topic <select name="topic"><option value="">Choose</option><option value="bill">Billing</option><option value="bug">A bug</option></select></label>
<button>Send</button>
</form>`)

/** A page that only a model can read: its template is one macro call. */
export const FLASK = {
  'app.py': `from flask import Flask, render_template
from forms import SignupForm
app = Flask(__name__)

@app.route('/signup', methods=['GET', 'POST'])
def signup():
    return render_template('signup.html', form=SignupForm())
`,
  'forms.py': `class SignupForm(FlaskForm):
    handle = StringField('Handle', validators=[DataRequired()])
    age = IntegerField('Age')

    def validate_handle(self, field):
        raise ValidationError('That handle is taken.')
`,
  'templates/signup.html':
    '<h1>Sign up</h1>\n<form method="post">\n<label>Invite <input name="invite"></label>\n{{ render_fields(form) }}\n</form>\n',
}

export const quote = (text, line = 1, file = 'forms.py') => ({ file, line, quote: text })

export const ANALYSIS = {
  purpose: 'Creates an account.',
  fields: [
    {
      key: 'handle',
      label: 'Handle',
      type: 'text',
      required: true,
      evidence: quote("handle = StringField('Handle', validators=[DataRequired()])"),
    },
  ],
  rules: [{ key: 'handle', text: 'It must not be taken.', evidence: quote('That handle is taken.') }],
}

/** A repository with an app in it, and the means to read what skillgendev wrote. */
export async function appBox(t, files, options = {}) {
  const box = await sandbox(t, { tool: 'skillgendev', files, ...options })
  const namesUnder = (dir) =>
    existsSync(dir)
      ? readdirSync(dir, { recursive: true })
          .filter((file) => file.includes('.'))
          .sort()
      : []
  return Object.assign(box, {
    async generate(route, ...flags) {
      const { code, json, stderr } = await box.json(['generate', '--route', route, ...flags])
      return { code, json, stderr, ...json.results?.[0] }
    },
    /** Runs a command line that skillgendev printed. A shell splits it, and the command runs in this process. */
    runLine(line) {
      const words = execFileSync('/bin/sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' }).split('\0')
      return box.run(words.slice(words.findIndex((word) => /skillgendev(\.cjs)?$/.test(word)) + 1, -1))
    },
    page: (skill) => JSON.parse(box.read(box.repo, '.skillgendev/pages', skill, 'page.json')),
    skill: (name, file = 'SKILL.md') => box.read(box.repo, 'skills', name, file),
    snapshot: (name) =>
      Object.fromEntries(namesUnder(join(box.repo, 'skills', name)).map((file) => [file, box.skill(name, file)])),
  })
}
