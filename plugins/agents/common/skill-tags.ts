const tagIn = (text: string, tag: string) => text.split(`<${tag}>`)[1]?.split(`</${tag}>`)[0] ?? ''

/** The skills in a system prompt that lists them under `<available_skills>`; `undefined` if it has no whole list. */
export function readSkillTags(prompt: string): { name: string; location: string }[] | undefined {
  const start = prompt.indexOf('<available_skills>\n')
  const end = prompt.lastIndexOf('</available_skills>')
  if (start < 0 || end < start) return undefined
  const skills = prompt
    .slice(start, end)
    .split(/<skill>\n *(?=<name>)/)
    .slice(1)
  // The last one, since a description may hold anything.
  return skills.map((skill) => ({
    name: tagIn(skill, 'name'),
    location: tagIn(skill.slice(skill.lastIndexOf('<location>')), 'location'),
  }))
}
