// FlexSearch finds the tools that hold a term. It does not weigh terms by their rarity, so that is done here, as in BM25.
import { Index } from 'flexsearch';
import { descriptionOf, nameOf, parametersOf, type Searchable } from './document.js';
import { createTokenizer, isIdeograph, rootOf } from './words.js';

const FIELDS = [
  { textOf: nameOf, weight: 1.5 },
  { textOf: descriptionOf, weight: 1 },
  { textOf: parametersOf, weight: 0.3 },
];
const LENGTH_EFFECT = 0.15;
/** What another form of a word, or one ideograph, is worth beside the word itself. */
const PARTIAL_WEIGHT = 0.4;
const LONGEST_QUERY = 2000;

/** By tool position. A tool that shares no term with the query has 0. */
export type Scores = Float64Array;

export function createLexicalIndex(tools: readonly Searchable[]): (query: string) => Scores {
  const vocabulary = new Set<string>();
  const tokenize = createTokenizer((term) => vocabulary.add(term));
  const fields = FIELDS.map(({ textOf, weight }) => {
    let terms: string[] = [];
    // The terms are already made, for a tool as for a query.
    const index = new Index({ encode: () => terms, tokenize: 'strict', resolution: 1 });
    const lengths = Float64Array.from(tools, (tool, position) => {
      terms = tokenize(textOf(tool));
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

  /** Credits each tool that has any of the forms. */
  function credit(scores: Scores, forms: string[], weight: number): void {
    const byField = fields.map(({ holders }) =>
      forms.length === 1 ? holders(forms[0] as string) : [...new Set(forms.flatMap(holders))],
    );
    const count = Math.max(...byField.map(({ length }) => length));
    // 1 for a term that one tool alone has, so that scores mean the same in a catalogue of any size.
    const rarity = Math.log((tools.length + 1) / (count + 0.5)) / Math.log((tools.length + 1) / 1.5);
    for (const [field, { weights }] of fields.entries()) {
      for (const position of byField[field] ?? [])
        scores[position] = (scores[position] ?? 0) + weight * rarity * (weights[position] ?? 0);
    }
  }

  const known = [...vocabulary];
  return (query) => {
    const scores = new Float64Array(tools.length);
    const terms = new Set(createTokenizer()(query.slice(0, LONGEST_QUERY)));
    for (const term of terms) credit(scores, [term], isIdeograph(term) ? PARTIAL_WEIGHT : 1);
    for (const root of new Set([...terms].flatMap((term) => rootOf(term) ?? []))) {
      const forms = known.filter((term) => term.includes(root));
      credit(scores, forms, PARTIAL_WEIGHT);
    }
    return scores;
  };
}
