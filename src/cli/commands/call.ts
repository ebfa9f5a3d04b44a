import { isDeepStrictEqual } from 'node:util';
import type { ToolResult } from '../../index.js';
import { isObject, parseJson } from '../../json.js';
import { EXIT, type ExitCode } from '../failure.js';
import type { Flags } from '../flags.js';
import { print, printError, printJson, printNote } from '../output.js';
import { renderResult } from '../render-content.js';
import { displayName } from '../render-tools.js';
import { requestOptions } from '../request-options.js';
import { openServers } from '../servers.js';
import { parseArguments } from '../tool-arguments.js';

export async function run([name = '', ...words]: string[], flags: Flags): Promise<ExitCode> {
  const { client } = await openServers(flags);
  const tool = await client.getTool(name);
  const args = await parseArguments(words, tool.inputSchema, flags.args);
  const result = await client.callTool(tool.name, args, requestOptions(flags));

  if (flags.json) {
    printJson({ ...result, text: undefined });
  } else if (result.isError) {
    printError(`${displayName(tool)} failed: ${(await renderResult(result, flags.saveDir)) || 'it gave no reason.'}`);
  } else {
    print(await renderResult(result, flags.saveDir));
    if (!textSaysAll(result)) printNote('The result also has structured content, which --json prints.');
  }
  return result.isError ? EXIT.failed : EXIT.done;
}

function textSaysAll({ text, structuredContent }: ToolResult): boolean {
  if (structuredContent === undefined) return true;
  // Many servers wrap a plain value in an object of one field.
  const fields = isObject(structuredContent) ? Object.values(structuredContent) : [];
  const forms = [structuredContent, ...(fields.length === 1 ? fields : [])];
  return forms.some((form) => form === text || isDeepStrictEqual(form, parseJson(text)));
}
