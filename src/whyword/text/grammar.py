"""The few things that a quote's edges depend on: which words negate, dangle, open a clause or are code.

The lists cover the commonest words of several languages. In any other, only punctuation guides the edges.
"""

import re
import string

import regex

NEGATION, FILLER, PUNCTUATION, OPENER, LINK, SUBJECT, CODE, LONG = (1 << bit for bit in range(8))

_LISTS = {
    NEGATION: """not no never cannot nor neither without hardly barely scarcely cant dont didnt doesnt isnt wasnt werent
        arent wont wouldnt couldnt shouldnt havent hasnt hadnt aint nicht kein keine keinen keinem keiner nie niemals
        ohne ne pas jamais sans nunca não sem senza niet geen nooit inte ikke не нет без không chưa chẳng
        不 没 没有 不是 不会 不能 不太 不够 从不 并不 别 未 無 沒 沒有 ไม่ لا ليس لم لن לא नहीं""",
    FILLER: """the a an and or of to in on at for with by from as is was are were it that this
        der die das den dem ein eine und le la les un une des du et de el los las una y il het een""",
    OPENER: """but however although though whereas because while which when whenever where unless until since if yet
        aber weil obwohl mais parce lorsque pero porque aunque perché mas maar omdat nhưng 但 但是 可是 不过 因为""",
    LINK: "and or so then that after before as und et y",
    SUBJECT: """i we you he she they it there i'm i've i'd i'll we're we've they're they've it's the my our their this
        now then also was were is are have has had""",
}
_KINDS: dict[str, int] = {}
for _kind, _words in _LISTS.items():
    for _word in _words.split():
        _KINDS[_word] = _KINDS.get(_word, 0) | _kind

_EDGES = string.punctuation + "“”‘’«»„…"
_ONLY_PUNCTUATION = regex.compile(r"[\p{P}\p{Sm}\p{Sk}]*+")
_LONG = 25  # characters, as in an address or a path
_CODE = re.compile(r"[\d\\/_=<>{}\[\](|@#`]|\w[.:]\w\w")  # numbers, versions, hashes, paths, addresses and calls


def kind_of(word: str) -> int:
    """The sum of the flags that hold for `word`."""
    core = word.lower().strip(_EDGES)
    if not core or (not core[0].isalnum() and _ONLY_PUNCTUATION.fullmatch(core)):
        return PUNCTUATION
    if core.endswith(("n't", "n’t", "n`t")):
        return NEGATION
    return _KINDS.get(core, 0) if core.isalpha() or not _CODE.search(core) else CODE | LONG * (len(core) > _LONG)
