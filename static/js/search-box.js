// Completing tags in the search box, without changing what the rest of the query means.

import { complete, suggestTags } from "./completion.js";

const LAST_WORD = /[^\s()"-][^\s()"]*$/;
// The plain words at the end of a query. A minus before the first belongs to that word alone.
const LAST_WORDS = /(?<![^\s(])[\p{L}\p{M}\p{N}]+( [\p{L}\p{M}\p{N}]+)*$/u;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function completed(text, { label, query }) {
  const words = text.match(LAST_WORDS)?.[0].split(" ") ?? [];
  const starts = words.map((word, at) => words.slice(at).join(" "));
  let typed = starts.find((start) => ` ${folded(label)}`.includes(` ${folded(start)}`)) ?? text.match(LAST_WORD)[0];
  // In `-new yo`, the tag also takes in the word after the minus.
  const negated = text.slice(0, -typed.length).match(/(?<![^\s(])-([^\s()"]+ )$/)?.[1];
  if (negated && folded(label).startsWith(folded(negated + typed))) typed = negated + typed;
  const before = text.slice(0, -typed.length);
  const isPlain = /^[\p{L}\p{N} ]+$/u.test(label) && !/\b(AND|OR|NOT)\b/.test(label);
  const mustBeOneTerm = label.includes(" ") && /(-|\bNOT )$/.test(before);
  return before + (isPlain && !mustBeOneTerm && !typed.startsWith("tag:") ? label : query);
}

export function completeSearch(box) {
  complete(box, {
    suggest: async (text) => {
      const word = text.match(LAST_WORD)?.[0].replace(/^tag:/, "");
      const isInQuotes = text.split('"').length % 2 === 0;
      return word && !isInQuotes ? suggestTags(word) : [];
    },
    choose: (tag) => {
      box.value = completed(box.value, tag);
      box.form.requestSubmit();
    },
  });
}
