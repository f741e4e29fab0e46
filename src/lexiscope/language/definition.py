"""The `Language` type: the rules of one language, and its word lists from third-party libraries."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from lexiscope.errors import InputError

# Only the most frequent words of a Stopwords ISO list are used: the rest are mostly content words.
MAX_STOP_WORD_COUNT = 100


@dataclass(frozen=True, eq=False)
class Language:
    """The rules and lexical resources of one language. Obtain an instance with `get_language`.

    Word lists are space-separated strings. Patterns, endings and `enclitics` are regular
    expressions, and `(?!)` matches nothing. Instances compare by identity.
    """

    code: str  # ISO 639-1; empty if the language is unknown
    script: str = "Latin"  # empty if the language uses several scripts
    is_spaced: bool = True  # whether spaces separate its words
    similar_codes: str = ""  # languages that identification cannot distinguish from this one
    frequencies_code: str = ""  # wordfreq's code, if it differs from `code`
    dictionary_code: str = ""  # simplemma's code, if it differs from `code`
    function_words: str = ""  # closed classes only: learner studies examine words like "however"
    modals: str = ""  # not content words, but comparisons keep them as neighbours
    subject_pronouns: str = ""  # personal pronouns in the nominative
    negators: str = ""  # words that negate what follows them
    one_letter_words: str = ""  # in lower case; if empty, any letter may be a word
    capital_pronoun: str = ""  # a pronoun that is always written in upper case
    capitalizes_nouns: bool = False
    lowercase_overrides: Mapping[str, str] = field(default_factory=dict)  # where Unicode's differ
    uppercase_expansion: tuple[str, str] | None = None  # a letter and its spelling in all caps
    word_boundary_pattern: str = "(?!)"  # splits a token into words; the match is discarded
    apostrophe_word_pattern: str = "(?!)"  # words that keep a leading or trailing apostrophe
    extra_space_pattern: str = ""  # spaces to delete, mostly next to an apostrophe
    # From a reduced form, with a space between its parts, to the word that each part stands for.
    reduced_forms: Mapping[str, str] = field(default_factory=dict)
    hyphenated_compounds: str = ""  # patterns for those that are one word even with spaces
    lemma_overrides: str = ""  # form:lemma pairs for clitics, contractions and dictionary errors
    # Takes the language, a form and the dictionary's lemma, and returns the corrected lemma.
    repair_lemma: Callable[[Language, str, str], str] | None = None
    irregular_forms: str = ""  # form:lemma pairs whose form the dictionary lists as a lemma
    # Pairs of a lemma's ending and its inflected endings. `~` repeats the lemma's last letter.
    inflections: tuple[tuple[str, str], ...] = ()
    infinitive_endings: tuple[str, ...] = ()
    # The endings of inflected nouns and adjectives whose lemma looks like an infinitive.
    nominal_endings: str = "(?!)"
    enclitics: str = "(?!)"
    particles: str = ""  # verb particles that may follow an object or adverb, as in "pick it up"
    clause_starts: str = ""  # words that cannot occur between a verb and its particle

    @cached_property
    def name(self) -> str:
        """The language's English name, or its code if the IANA subtag registry does not list it."""
        from langcodes.registry_parser import parse_registry

        entries = (entry for entry in parse_registry() if entry.get("Subtag") == self.code)
        return str(
            next((entry["Description"][0] for entry in entries), self.code).partition(" (")[0]
        )

    @cached_property
    def stop_words(self) -> frozenset[str]:
        """`function_words`, or if there are none, the most frequent words of Stopwords ISO."""
        if self.function_words:
            return frozenset(self.function_words.split())
        import stopwordsiso

        codes = (self.code, *self.similar_codes.split())
        iso_words = {
            word.upper().lower() if word[-1] == "σ" else word
            for word in stopwordsiso.stopwords(codes)
        }
        return frozenset(
            sorted(iso_words, key=lambda word: (-self.get_zipf(word), word))[:MAX_STOP_WORD_COUNT]
        )

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        """simplemma's mapping from case-sensitive form to lemma; empty if it has none."""
        if not self.code:
            return {}
        from simplemma.strategies.dictionaries.dictionary_factory import DefaultDictionaryFactory

        try:
            return DefaultDictionaryFactory().get_dictionary(self.dictionary_code or self.code)
        except ValueError:
            return {}

    @cached_property
    def has_frequencies(self) -> bool:
        """Whether wordfreq has a frequency list for this language."""
        import wordfreq

        return (self.frequencies_code or self.code) in wordfreq.available_languages()

    def get_frequency_table(self, size: str = "best") -> Mapping[str, float]:
        """Return each word's relative frequency in the wordfreq list `size`, or {} without a list.

        Unlike `get_zipf`, the table does not estimate compounds or phrases from their parts.
        """
        import wordfreq

        code = self.frequencies_code or self.code
        return wordfreq.get_frequency_dict(code, size) if self.has_frequencies else {}

    @lru_cache(maxsize=200_000)  # noqa: B019 (each language is a permanent singleton)
    def get_zipf(self, word: str, size: str = "best") -> float:
        """Return the Zipf frequency of `word` (log10 of its count per billion), or 0 if unknown.

        3 is once per million words. `size` names the wordfreq list: "small" ends at Zipf 3, and
        loads much faster than "best".
        """
        import wordfreq

        if not self.has_frequencies:
            return 0.0
        code = self.frequencies_code or self.code
        tokenizer = wordfreq.language_info.get_language_info(code)["tokenizer"]
        if tokenizer != "regex":  # wordfreq's other tokenizers are not installed
            return math.log10(self.get_frequency_table(size).get(word, 1e-9)) + 9
        # Given the code for Serbian, wordfreq transliterates Cyrillic to the Latin of its list.
        return wordfreq.zipf_frequency(word, code if self.script else self.code, size)

    @lru_cache(maxsize=200_000)  # noqa: B019
    def lemmatize(self, word: str) -> str:
        """Return the lower-case lemma of `word`, or raise InputError if there is no dictionary.

        Pass `word` in its original case: in German, a capital distinguishes a noun from a verb.
        `lemma_overrides` take precedence and need no dictionary, and `repair_lemma` corrects the
        dictionary's result.
        """
        import simplemma

        form = word if self.capitalizes_nouns else self.lower(word)
        if self.lower(form) in self._lemma_override_table:
            return self._lemma_override_table[self.lower(form)]
        if not self.dictionary:
            raise InputError(f"There is no dictionary of lemmas for {self.name}.")
        lemma = self.lower(simplemma.lemmatize(form, lang=self.dictionary_code or self.code))
        return self.repair_lemma(self, form, lemma) if self.repair_lemma else lemma

    @cached_property
    def _lemma_override_table(self) -> dict[str, str]:
        return dict(pair.split(":") for pair in self.lemma_overrides.split())

    def is_form_of(self, form: str, lemma: str, *, by_rule: bool = True) -> bool:
        """Return whether `form` is `lemma` or an inflection of it.

        The dictionary gives one lemma per form, but "building" has two. So if `by_rule` is true, a
        regular inflection of `lemma` is accepted too.
        """
        forms = [form, form.capitalize()]
        if 2 < len(without_enclitics := re.sub(f"(?:{self.enclitics})$", "", form)) < len(form):
            forms += [without_enclitics, without_enclitics + "e"]  # guardati, guardarsi
        lemmas = set(map(self.lemmatize, forms)) if self.dictionary else set()
        # A participle's lemma can be the participle: affascinata, affascinato, affascinare.
        if (is_listed := lemma in {form, *lemmas, *map(self.lemmatize, lemmas)}) or not by_rule:
            return is_listed
        return bool(re.fullmatch(self.build_inflection_pattern(lemma), form))

    @lru_cache(maxsize=200_000)  # noqa: B019
    def build_inflection_pattern(self, lemma: str) -> str:
        """Return a regular expression that matches `lemma` and its regular and irregular forms."""
        irregular_pairs = (pair.split(":") for pair in self.irregular_forms.split())
        regular_patterns = (
            re.escape(stem[1]) + inflected_ending.replace("~", re.escape(lemma[-1]))
            for ending, inflected_ending in self.inflections
            if (stem := re.fullmatch(rf"(.{{2,}}?){ending}", lemma))
        )
        return "|".join(
            [
                re.escape(lemma),
                *(form for form, form_lemma in irregular_pairs if form_lemma == lemma),
                *regular_patterns,
            ]
        )

    def lower(self, word: str) -> str:
        """Return `word` in lower case, applying `lowercase_overrides`.

        "İ" becomes a plain "i" in every language.
        """
        for uppercase, lowercase in self.lowercase_overrides.items():
            word = word.replace(uppercase, lowercase)
        return word.replace("İ", "i").lower()

    def capitalize(self, word: str) -> str:
        """Return `word` with its first letter in title case. The other letters are unchanged."""
        uppercase_overrides = {
            lowercase: uppercase for uppercase, lowercase in self.lowercase_overrides.items()
        }
        return uppercase_overrides.get(word[0], word[0].title()) + word[1:]

    def matches_code(self, code: str) -> bool:
        """Return whether `code` is this language's code or one of its `similar_codes`."""
        return code == self.code or code in self.similar_codes.split()


UNKNOWN_LANGUAGE = Language("", script="")
