"""Finds credentials in text, and masks them.

Every logged command comes through here, so it scans with string methods rather than with `re`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

MAX_TOKEN = 4096

_UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_ALNUM = _UPPER + "abcdefghijklmnopqrstuvwxyz"
_URL_SAFE = _ALNUM + "_-"
_BASE64 = _ALNUM + "+/="

# The tokens that an issuer marks as its own: prefixes, the alphabet of the rest, its least length.
_ISSUED = (
    ("AKIA ASIA", _UPPER, 16),  # AWS
    ("ghp_ gho_ ghu_ ghs_ ghr_ npm_", _ALNUM, 36),  # GitHub, npm
    ("github_pat_", _ALNUM + "_", 40),
    ("glpat- glrt- gldt-", _URL_SAFE, 20),  # GitLab
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", _URL_SAFE, 32),  # model providers
    ("sk- gsk_ xai- hf_", _ALNUM, 32),
    ("sk_live_ rk_live_ whsec_", _ALNUM, 20),  # Stripe
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", _URL_SAFE, 20),  # Slack
    ("hooks.slack.com/services/", _ALNUM + "/", 40),
    ("AIza", _URL_SAFE, 35),  # Google
    ("GOCSPX- ya29.", _URL_SAFE, 28),
    ("pypi-AgE", _URL_SAFE, 50),
    ("dop_v1_ shpat_ dckr_pat_ lin_api_ hvs.", _URL_SAFE, 27),
    ("SG.", _URL_SAFE + ".", 66),  # SendGrid
    ("AGE-SECRET-KEY-1", _UPPER, 58),
)
_KEY_HEADERS = ("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----")
_KEY_LINE = 40
_PLACEHOLDERS = ("EXAMPLE", "YOUR", "PLACEHOLDER", "REDACTED")
_LEAST_VARIETY = 5
_SHORTEST = 3
_LONGEST_USER = 19
_MARK = "MASKED"

# What a name ends with, when its value is a secret.
_NAMES: tuple[str, ...] = (
    "pass",
    "passwd",
    "password",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "key",
    "key_base",
)
_NAMES += ("auth", "authorization", "credential", "credentials", "cookie")
_SCHEMES = ("bearer ", "basic ", "token ")
# Programs that take a secret after a short option, and that option.
_OPTIONS = (
    ("curl ", (" -u", " --user ")),
    ("mysql", (" -p",)),
    ("mariadb", (" -p",)),
    ("sshpass ", (" -p",)),
    (" login ", (" -p",)),
    ("redis-cli ", (" -a",)),
)
_ENDS_WORD = " \t\r\n'\"`;&|<>()\\"


def find(text: str) -> list[Span]:
    """The literals that are certainly credentials: issuers' tokens and private keys."""
    return sorted({(start, end) for start, _, end in _certain(text)})


def mask(text: str) -> str:
    """The text, at the same length, without anything that may be a credential.

    What `find` found keeps its shape, so that a rule which stopped the text stops the masked one.
    """
    certain = list(_certain(text))
    likely = [*_named(text), *_in_urls(text), *_after_options(text), *_web_tokens(text)]
    if not certain and not likely:
        return text
    letters = list(text)
    for start, end in likely:
        letters[start:end] = "x" * (end - start)
    for start, secret, end in certain:
        letters[start:secret] = text[start:secret]
        letters[secret:end] = _blank(text[secret:end])
    return "".join(letters)


def _blank(secret: str) -> str:
    """Blanks, escapes and quotes stay: a private key spans lines, and may span strings."""
    letters = [
        "X" if letter in _BASE64 + "_-" and before != "\\" else letter
        for before, letter in zip(" " + secret, secret, strict=False)
    ]
    return "".join(letters).replace("X" * len(_MARK), _MARK, 1)


def _places(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + len(part))


def _run_end(text: str, start: int, alphabet: str) -> int:
    run = text[start : start + MAX_TOKEN]
    return start + len(run) - len(run.lstrip(alphabet))


def _starts_word(text: str, at: int) -> bool:
    return at == 0 or not text[at - 1].isalnum() or text[at - 2 : at] in ("\\n", "\\t")


def _certain(text: str) -> Iterator[tuple[int, int, int]]:
    """For each: its start, the start of its secret part, and its end."""
    for prefixes, alphabet, least in _ISSUED:
        for prefix in filter(text.__contains__, prefixes.split()):
            end = 0
            for start in _places(text, prefix):
                if start >= end and _starts_word(text, start):
                    secret = start + len(prefix)
                    end = _run_end(text, secret, alphabet)
                    if end - secret >= least and _looks_random(text[secret:end]):
                        yield start, secret, end
    for header in _KEY_HEADERS:
        for at in _places(text, header):
            start = text.rfind("-----BEGIN ", max(at - 30, 0), at)
            secret = at + len(header)
            end = text.find("-----", secret)
            end = len(text) if end < 0 else end
            if start >= 0 and (last := _last_key_line(text, secret, end)):
                yield start, secret, end if text.startswith("-----END", end) else last


def _looks_random(secret: str) -> bool:
    """`ghp_xxxx...` and `sk-ant-your-key-here` stand for a token, and are none."""
    if any(word in secret.upper() for word in _PLACEHOLDERS):
        return False
    is_prose = secret.islower() and secret.replace("-", "").replace("_", "").isalpha()
    return len(set(secret)) >= _LEAST_VARIETY and not (is_prose and not secret.isalpha())


def _last_key_line(text: str, at: int, end: int) -> int:
    """Where the last full line of base64 ends; 0 for a header alone, as in a search for keys."""
    last = 0
    while at < end:
        stop = _run_end(text, at, _BASE64) if text[at] in _BASE64 else at
        last = stop if stop - at >= _KEY_LINE else last
        at = stop + 1
    return last


def _named(text: str) -> Iterator[Span]:
    """`DB_PASSWORD=x`, `"api_key": "x"`, `--token x`, `Authorization: Bearer x`."""
    folded = text.encode("ascii", "replace").lower().decode()
    for name in filter(folded.__contains__, _NAMES):
        end = 0
        for at in _places(folded, name):
            after = at + len(name)
            if at < end or text[after : after + 1].isalpha():
                continue
            head = text[max(at - 40, 0) : at]
            word = head[len(head.rstrip(_URL_SAFE)) :] + text[at:after]
            if word in ("PWD", "OLDPWD") or (word == "key" and not head.endswith(("?", "&"))):
                continue  # the shell's own variables, and `sorted(key=len)`
            gap = text[after : _run_end(text, after, " \t\"'\\]0123456789")]
            if text.startswith((":", "="), after + len(gap)):
                start = _run_end(text, after + len(gap) + 1, " \t")
            elif gap[:1] == " " and (word.startswith("-") or " set " in head):
                start = _run_end(text, after, " ")
            else:
                continue
            scheme = next((s for s in _SCHEMES if folded.startswith(s, start)), "")
            start, end = _literal(text, start + len(scheme))
            yield start, end
    yield from (_literal(text, at + len("bearer ")) for at in _places(folded, "bearer "))


def _literal(text: str, start: int) -> Span:
    """The word or quoted string at `start`. It is empty for a path, an option or code."""
    quote = next((q for q in ("'", '"', '\\"') if text.startswith(q, start)), "")
    start += len(quote)
    value = text[start : start + MAX_TOKEN].partition("\n")[0]
    if quote and quote in value:
        value = value.partition(quote)[0]
        # In `echo "token:" && rm "x"`, the quote closes a string.
        is_code = value[:1] in _ENDS_WORD or (quote != "'" and ("$(" in value or "`" in value))
    else:
        length = min((value.index(end) for end in _ENDS_WORD if end in value), default=len(value))
        is_code = value[length : length + 1] == "(" or value.startswith(("=", "-", "{", "["))
        value = value[:length]
    is_variable = value.startswith("$") and quote != "'"
    if is_code or is_variable or len(value) < _SHORTEST or value.startswith(("./", "../", "~/")):
        return start, start
    return start, start + len(value)


def _in_urls(text: str) -> Iterator[Span]:
    """`postgres://user:password@host`, `https://token@host`."""
    for at in _places(text, "://"):
        start = at + len("://")
        authority = text[start : _run_end(text, start, _URL_SAFE + ".~%!$*+,=:@#^?")]
        user, colon, password = authority.rpartition("@")[0].partition(":")
        if password and not password.startswith("$"):
            yield start + len(user + colon), start + len(user + colon + password)
        if len(user) > _LONGEST_USER and not user.startswith("$"):
            yield start, start + len(user)


def _after_options(text: str) -> Iterator[Span]:
    """`curl -u user:password`, `mysql -ppassword`."""
    for program, options in _OPTIONS:
        for line_start, line in _commands_with(text, program):
            for option in options:
                for at in _places(line, option):
                    yield _literal(text, _run_end(text, line_start + at + len(option), " "))


def _commands_with(text: str, program: str) -> Iterator[tuple[int, str]]:
    end = 0
    for at in _places(text, program):
        if at >= end:
            line = text[at : at + MAX_TOKEN].replace("\\\n", "  ")
            for separator in ("\n", "; ", " && ", " | "):
                line = line.partition(separator)[0]
            end = at + len(line)
            yield at, line


def _web_tokens(text: str) -> Iterator[Span]:
    """JSON Web Tokens. `find` leaves them out, since tests and docs are full of harmless ones."""
    end = 0
    for at in _places(text, "eyJ"):
        if at >= end:
            end = _run_end(text, at, _URL_SAFE + ".")
            if ".eyJ" in text[at:end]:
                yield at + len("eyJ"), end
