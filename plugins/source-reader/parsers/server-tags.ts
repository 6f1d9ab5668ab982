import { replaceSpans, type SpanKind } from './spans.ts'

type Structure = 'if' | 'else' | 'loop' | 'block' | 'definition' | 'end'
/** A `gap` writes a form's markup. `markup` may write any, which matters only within a form. */
type Output = 'include' | 'gap' | 'markup' | 'text' | 'value'

/** What a tag of Jinja, Django, ERB, EJS, Handlebars or PHP does, as far as a form is concerned. */
export interface ServerTag {
  kind: Structure | Output | 'nothing'
  /** A template's name, a text, or the code. */
  detail: string
  start: number
}

const TAGS: SpanKind[] = [
  [/\{#/g, /#\}/g],
  [/\{\{!--/g, /--\}\}/g],
  [/\{%-?\s*comment\b/g, /endcomment\s*-?%\}/g],
  [/\{%/g, /%\}/g],
  [/\{\{/g, /\}?\}\}/g],
  [/<%/g, /%>/g],
  [/<\?(?:php|=)/g, /\?>/g],
]

const CLOSER = /(?<!\s)\s*(%[}>]|(?<!\})\}\}+|\?>)$/

/** The first row that matches a tag's code decides. A group in the pattern is the tag's detail. */
const ROWS: [ServerTag['kind'], RegExp][] = [
  ['nothing', /^(\{#|\{\{!|<%#|\{% ?comment)/],
  [
    'nothing',
    /^\S+ *(extends|import|from|load|set|csrf_token|csrf_meta_tags|(end)?(block)?trans(late)? *(%\}|with|trimmed))\b|hidden_tag\(|\.csrf_token/,
  ],
  ['text', /^\S+ *(?:trans(?:late)? +|(?:_|gettext)\()["']([^"']*)["']/],
  ['include', /^\S+ *(?:await +)?(?:include|render)[ (]+(?:partial: *)?["']([^"']+)["']/],
  ['include', /^\{\{> *["']?([\w./-]+)/],
  ['gap', /^\S+ *((?:include|render)\b.*)/],
  ['else', /^\S+ *(\} *)?(el(se|s?if)|empty)\b|^\{\{ *(else|\^)/],
  ['end', /^(\{%|<%|<\?php) *(end\w*|\}\)?;? *[%?]>)|^\{\{\//],
  ['if', /^(?:\{%|<%|<\?php|\{\{#) *((?:if|unless)\b.*)/],
  ['loop', /^(?:\{%|<%|<\?php|\{\{#) *(?! )((?:for(?:each)?\b|each\b|.*\.(?:each|forEach|map)\w*\b).*)/],
  ['definition', /^\{% *macro\b/],
  ['block', /^(\{% *(block|with|call|filter|autoescape|spaceless|cache|verbatim|raw)\b|\{\{#)/],
  // What a form holds or was sent, which is text.
  ['value', /^(\{\{|<%=) (request\.form\b|[\w.]+\.(value|data|initial|instance)\b)/],
  // Code that writes a form's markup: a form object, a helper, a macro.
  [
    'gap',
    /^(?:\{\{>|\S+ ) *(?! )((?!.*\.(?:errors?|non_field_errors|label|help_text|media|id_for_label)\b)(?:.*(?:(?<![a-z])(?:forms?|formset|fields?|inputs?|wtf|crispy)(?![a-z])|\b(?:f|ff|builder)\.\w+|_(?:select|area|box|button|tag)\b|\bselect\b)).*)/is,
  ],
  ['block', /^<%.*(\bdo\b[^%]{0,500}|\{ *)%>$/s],
  ['nothing', /^(<%(?![=-])|<\?php(?! *echo))/],
  ['value', /^\S+ (url|url_for|static|now|_|n?gettext|t|l|plural|cycle|firstof|widthratio|lorem|csrf\w*)\b/],
  // Output that is not escaped, a tag of the app's own, and a call of a macro.
  ['markup', /^(?:\{\{\{|<%-|\{%) (.*)/s],
  ['markup', /^\S+ (\w+(?:\.\w+)?\((?!\)).*|\w+\(\).*|.*(?:\| ?safe|\.html_safe|\.as_(?:p|div|table|ul))\b.*)/s],
]

function classify(written: string, start: number): ServerTag {
  const code = written
    .replace(/^(\{%|\{\{(?!_)|<%(?=_))[-_~+]|[-_~+](?=%[}>]$|\}\}$)/g, '$1')
    .replace(/^(\{%|\{\{+[#>/^!]?|<%[=#-]?|<\?(?:php|=))\s*/, '$1 ')
    .replace(/^\{\{([#>/^!]) /, '{{$1')
  for (const [kind, pattern] of ROWS) {
    const match = pattern.exec(code.slice(0, 500))
    if (match) return { kind, detail: (match[1] ?? '').replace(CLOSER, ''), start }
  }
  return { kind: 'value', detail: code, start }
}

const FIRST_MARK = 0xe000
export const MARKS = /([\ue000-\uf7ff])\uf8ff+/

/** Swaps each tag for a mark of the same length, which an HTML parser takes for text. */
export function maskTags(text: string): { masked: string; tagOf(mark: string): ServerTag | undefined } {
  const tags: ServerTag[] = []
  const masked = replaceSpans(text, TAGS, (tag, start) => {
    tags.push(classify(tag, start))
    if (tags.length > 6000) throw new SyntaxError('it has more than 6,000 template tags')
    return String.fromCharCode(FIRST_MARK + tags.length - 1).padEnd(tag.length, '\uf8ff')
  })
  return { masked, tagOf: (mark) => tags[mark.charCodeAt(0) - FIRST_MARK] }
}
