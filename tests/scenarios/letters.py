"""Generated mail. The same kind and number always give the same bytes."""

import random

WORDS = {
    "ham": "meeting agenda thursday minutes budget draft review garden lunch school choir rehearsal train "
    "tickets photos weekend recipe plumber library project notes schedule dinner grandma report hiking "
    "thanks attached tomorrow kitchen colleague slides deadline neighbour bicycle concert dentist",
    "spam": "winner prize claim casino jackpot bonus cheap pills discount exclusive offer urgent lottery "
    "millions bitcoin profit guaranteed click unsubscribe free cash loan approved miracle weight luxury "
    "replica watches singles inheritance transfer congratulations selected limited investment viagra",
    # Like neither of the others, so that only a correction can decide it.
    "odd": "basalt quartz feldspar gneiss schist obsidian pumice granite gabbro marble dolomite shale "
    "tephra olivine pyroxene zircon garnet mica gypsum halite augite calcite diorite rhyolite andesite "
    "magma stratum outcrop bedrock moraine esker drumlin caldera geode fissure lahar",
}
FILLER = "the a you your for and to of is we this with on now please our it in"


def letter(kind, number, *, sender=None, to="alice@example.org", headers=(), text_of=None):
    """`text_of` borrows another number's text, which makes a near copy."""
    chance = random.Random(f"{kind} {number if text_of is None else text_of}")
    vocabulary = WORDS[kind].split() * 2 + FILLER.split()
    words = chance.choices(vocabulary, k=chance.randint(50, 80))
    lines = [
        *headers,
        f"From: {sender or f'{kind}{number}@{kind}{number % 7}.example'}",
        f"To: {to}",
        f"Subject: {' '.join(chance.sample(WORDS[kind].split(), 4))}",
        f"Message-ID: <{kind}.{number}@mail.example>",
        "",
        *(" ".join(words[start : start + 10]) for start in range(0, len(words), 10)),
        f"ref {number}",
        "",
    ]
    return "\r\n".join(lines).encode()


def ham(number, **options):
    return letter("ham", number, **options)


def spam(number, **options):
    return letter("spam", number, **options)


def odd(number, **options):
    return letter("odd", number, **options)


def verified(result="pass", server="mx.example.org"):
    return [f"Authentication-Results: {server}; dmarc={result} header.from=example"]
