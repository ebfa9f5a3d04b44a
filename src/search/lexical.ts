// FlexSearch finds the tools that hold a term. It does not weigh terms by their rarity, so BM25F does that here.
import { Index } from 'flexsearch';
import { descriptionOf, nameOf, parametersOf, type Searchable } from './document.js';
import { createTokenizer, ROOT } from './words.js';

const FIELDS = [
  { textOf: nameOf, weight: 1.5, hasRoots: true },
  { textOf: descriptionOf, weight: 1, hasRoots: true },
  { textOf: parametersOf, weight: 0.3, hasRoots: false },
];
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.5;
const ROOT_WEIGHT = 0.6;
const LONGEST_QUERY = 2000;

/** By tool position. A tool that shares no term with the query has 0. */
export type Scores = Float64Array;

export function createLexicalIndex(tools: readonly Searchable[]): (query: string) => Scores {
  const tokenize = createTokenizer();
  const fields = FIELDS.map(({ textOf, weight, hasRoots }) => {
    let terms: string[] = [];
    // The terms are already made, for a tool as for a query.
    const index = new Index({ encode: () => terms, tokenize: 'strict', resolution: 1 });
    const lengths = Float64Array.from(tools, (tool, position) => {
      terms = hasRoots ? tokenize(textOf(tool)) : tokenize(textOf(tool)).filter((term) => !term.startsWith(ROOT));
      index.add(position, 'terms');
      return terms.length;
    });
    const average = lengths.reduce((sum, length) => sum + length, 0) / tools.length || 1;
    return {
      weights: lengths.map((length) => weight / (1 - LENGTH_EFFECT + (LENGTH_EFFECT * length) / average)),
      holders(term: string): number[] {
        terms = [term];
        return index.search('terms', { limit: tools.length }) as number[];
      },
    };
  });

  return (query) => {
    const scores = new Float64Array(tools.length);
    const strengths = new Float64Array(tools.length);
    for (const term of new Set(createTokenizer()(query.slice(0, LONGEST_QUERY)))) {
      const found: number[] = [];
      for (const { weights, holders } of fields) {
        for (const position of holders(term)) {
          if (strengths[position] === 0) found.push(position);
          strengths[position] = (strengths[position] ?? 0) + (weights[position] ?? 0);
        }
      }
      // From 1, for a term that one tool alone has, towards 0: scores then mean the same in a catalogue of any size.
      const rarity = Math.log((tools.length + 1) / (found.length + 0.5)) / Math.log((tools.length + 1) / 1.5 + 0.01);
      const worth = rarity * (term.startsWith(ROOT) ? ROOT_WEIGHT : 1) * (SATURATION + 1);
      for (const position of found) {
        const strength = strengths[position] ?? 0;
        scores[position] = (scores[position] ?? 0) + (worth * strength) / (strength + SATURATION);
        strengths[position] = 0;
      }
    }
    return scores;
  };
}
