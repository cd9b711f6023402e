"""A page's search finds the names that --include does."""
import random

import pytest
from browsers import start_browser
from program import RELEASE, ROOT, run, weights

NAMES = [*"a b A B ab aB aa aA ba abab aab aaa a-b a_b a.b a::a a::A a1 12 [a] {1} a{2} (a) - ] ^ $a \\ a#".split(),
         *"é É aé 日本".split(), "a b", "a\tb", "main", "MAIN", "domain", "node::Start",
         "std::vector<int>::push_back", "Builtins_LoadIC_Mega"]
USUAL = r"""
    main ^main$ \Amain main\z main\Z (?i)MAIN (?i:M)ain m(?i)AIN (?i)m(?-i)ain (?i)a|b (?^i)A (?x)ma#comment (?U)^a+b
    (?s). (?m)^a \bmain\b \Bmain [[:<:]]a[[:>:]] \Q[a]\E \Qa.b ^\Qab\E+$ a\E+b a(?#note)+b [\Q]-\E] node::Start <.*>
    LoadIC$ a\Kb ^[[:upper:]]+$ (?i)^[[:upper:]]$ (?i)[[:^lower:]] [[:punct:][:digit:]] []] [^]a] [a-] [-a] [a\-z]
    [\]^] (?i)[^a] [A-z] [\b\t] \d+ ^\D$ ^\w+$ \W \s ^\S+$ \h \v \R ^\N$ ^.$ ^..$ ^.{6}$ é (?i)é ^[é]$ é+$ \xc3\xa9
    \x{61} \141 \o{142} \cI \t \\\\ \/ \: \p{Lu} ^\pL+$ \P{Ll} (?i)\p{Lu} a{2} ^a{2,}$ a{1,2}b a\{2 {a a{x} ^a*+a a++b
    a?+a ^(?>a|ab)$ ^a+?$ ^(a|b){2}$ ^(|a)b a(?=b) a(?!b) (?<=a)b (?<!do)main (?<=a|::)[Ab] (?<=(?>a))b (?=a)*b
    (\w+)::\1 (?i)(\w+)::\1 (?<n>.)\k<n> (?P<n>a)(?P=n) (?'n'a)\k{n} (a)(b)\g{-2}\g2 (?n)(a)(?<n>b)\1 (?:(a)\1|b)$ $^
    ()
""".split() + ["(?x) m a + [ i]", r"(?x)a\ b"]
PIECES = [*"aaaabbbAB1_ -.^$|||*+??()()()[[]]#é:{}", *r"""
    (?: (?i) (?-i) (?i: (?x) (?U) (?n) (?= (?! (?<= (?<! (?> (?<n> (?#c) \Q \E \d \D \w \W \s \S \h \b \B \A \z \K \N
    \1 \k<n> \x61 \141 \10 \t \. \\ \- \] \pL [[:upper:]] [:alpha:] [:^lower:] [^ a-b {2} {1,2} {0} {2,} (a) (b|) (\w)
    *+ ++ *? [a-z] [^a]
""".split()]


@pytest.fixture(scope="module")
def search():
    """For each pattern, the names that it finds or else what is wrong with it."""
    module = (ROOT / "src/output/pattern.js").read_text().replace("\nexport ", "\n")
    with start_browser() as browser:
        yield lambda patterns, ignores_case=False: browser.execute_script(module + """
            const [patterns, names, ignoresCase] = arguments;
            return patterns.map(text => {
                try {
                    const pattern = compilePattern(text, ignoresCase);
                    return names.filter(name => pattern.test(toBytes(name)));
                } catch (error) {
                    return error instanceof SyntaxError ? error.message : null;
                }
            });""", patterns, NAMES, ignores_case)


def included(pattern):
    """None if it is refused."""
    done = run("-j1", f"--include={pattern}", stdin="".join(f"{name} 1\n" for name in NAMES), binary=RELEASE,
               status=(0, 2))
    return None if done.returncode else [name for name in NAMES if name in weights(done.stdout)]


def test_the_usual_forms(search):
    assert dict(zip(USUAL, search(USUAL))) == {pattern: included(pattern) for pattern in USUAL}


def test_ignoring_case_is_the_flag(search):
    assert search(USUAL, True) == search([f"(?i){pattern}" for pattern in USUAL])


def test_a_random_pattern_finds_the_same_or_is_refused(search):
    chance = random.Random(1)
    patterns = sorted({"".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(500)})
    valid = [(pattern, found, want) for pattern, found in zip(patterns, search(patterns))
             if (want := included(pattern)) is not None]
    assert [case for case in valid if case[1] != case[2] and not isinstance(case[1], str)] == []
    assert sum(found == want for _, found, want in valid) > max(len(valid) * 0.97, 120)


def test_javascripts_own_forms(search):
    same = {r"\u00e9": "é", r"^\u65e5\u672c{1}$": "^日本$", r"\u{c9}": "É", "^a[^]b": "^a.b",
            r"^[\w-.]+$": r"^[\w.-]+$",
            r"(?<=^a+)b": "^a+b", r"[\u0041]": "A"}
    assert search(list(same)) == [included(pattern) for pattern in same.values()]


def test_what_would_match_otherwise_is_refused(search):
    faults = {"(a)(?1)": "(?1 is not", "(?|a|b)": "(?| is not", "(*UTF)é": "(*U is not",
              r"(a)?\1": "must have matched",
              r"(a)|b\1": "must have matched", r"b(?i)(a)\1": "ignore case",
              r"\X": r"\X is not", r"\x{100}": "above 255",
              "(a": "a ) is missing", "a)": "a ( is missing", "[a": "a ] is missing", "*a": "nothing to repeat",
              "[b-a]": "out of order", "a{3,2}": "repetition", "[[:d:]]": "no class", "a\\": "not understood"}
    assert [(pattern, said) for pattern, said in zip(faults, search(list(faults))) if faults[pattern] not in said] == []
