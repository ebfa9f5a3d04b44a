import MiniSearch from 'minisearch';
import { descriptionOf, nameOf, parametersOf, type Searchable } from './document.js';
import { createTokenizer, ROOT } from './words.js';

const FIELDS = { name: nameOf, description: descriptionOf, parameters: parametersOf };
const BOOST = { name: 1.5, description: 1, parameters: 0.3 };
const ROOT_WEIGHT = 0.5;
const LONGEST_QUERY = 2000;

/** Scores by tool position. A tool that shares no term with the query has none. */
export type Scores = Map<number, number>;

export function createLexicalIndex(tools: readonly Searchable[]): (query: string) => Scores {
  const index = new MiniSearch<{ id: number }>({
    fields: Object.keys(FIELDS),
    extractField: ({ id }, field) =>
      field === 'id' ? id : FIELDS[field as keyof typeof FIELDS](tools[id] as Searchable),
    tokenize: createTokenizer(),
    processTerm: (term) => term,
  });
  index.addAll(tools.map((_, id) => ({ id })));

  return (query) => {
    const terms = [...new Set(createTokenizer()(query.slice(0, LONGEST_QUERY)))];
    const found = index.search(terms.join(' '), {
      tokenize: () => terms,
      boost: BOOST,
      boostTerm: (term) => (term.startsWith(ROOT) ? ROOT_WEIGHT : 1),
    });
    // MiniSearch multiplies by the number of terms matched, which lets several common words beat one telling word.
    return new Map(found.map(({ id, score, queryTerms }) => [id, score / queryTerms.length]));
  };
}
