import { type Skill, type SkillFile, SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import type { SendOptions } from './protocol-client.js';
import type { Reporter } from './reporter.js';
import type { Session } from './session.js';

export async function listSkills({ client }: Session, options: SendOptions, reporter: Reporter): Promise<Skill[]> {
  const { skills, invalid } = await new SkillsClient(client, { skipInvalid: true }).list({}, options);
  for (const { uri, reason } of invalid)
    reporter.warn(`lists a skill that is left out, ${uri ?? 'with no URI'}: ${reason}`);
  return skills;
}

export async function readSkill(
  { client }: Session,
  named: Skill | { uri: string },
  file: string | undefined,
  options: SendOptions,
): Promise<SkillFile> {
  const skills = new SkillsClient(client);
  const skill = 'frontmatter' in named ? named : (await skills.get(named.uri, options)).skill;
  return skills.read(skill, file, { ...options, cacheMode: 'bypass' });
}
